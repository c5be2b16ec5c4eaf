import { defineConfig, type TestProjectConfiguration } from 'vitest/config';

const MINUTE = 60_000;
const SLOW = 'tests/**/*.slow.test.ts';
const folder = (name: string): string => `tests/${name}/**/*.test.ts`;

function group(name: string, minutes: number, options: object = {}): TestProjectConfiguration {
  const timeout = minutes * MINUTE;
  return { test: { name, include: [folder(name)], testTimeout: timeout, hookTimeout: timeout, ...options } };
}

export default defineConfig({
  test: {
    globalSetup: 'tests/support/build.ts',
    maxWorkers: '100%',
    projects: [
      group('main', 5, {
        include: [folder('*')],
        exclude: [SLOW, ...['real', 'apps', 'live', 'bench', 'soak'].map(folder)],
      }),
      group('slow', 20, { include: [SLOW] }),
      group('real', 20),
      group('apps', 20),
      group('live', 20),
      // Measurements need the machine to themselves.
      group('bench', 20, { fileParallelism: false }),
      group('soak', 180),
    ],
  },
});
