import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;
const OUTSIDE_NPM_TEST = ['real', 'live', 'bench', 'soak'];

export default defineConfig({
  test: {
    globalSetup: 'tests/support/build.ts',
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'main',
          include: ['tests/*/**/*.test.ts'],
          exclude: OUTSIDE_NPM_TEST.map((group) => `tests/${group}/**`),
          testTimeout: 5 * MINUTE,
          hookTimeout: 5 * MINUTE,
        },
      },
      ...OUTSIDE_NPM_TEST.map((group) => ({
        test: {
          name: group,
          include: [`tests/${group}/**/*.test.ts`],
          // Measurements need the machine to themselves.
          fileParallelism: group !== 'bench',
          testTimeout: (group === 'soak' ? 180 : 20) * MINUTE,
          hookTimeout: 20 * MINUTE,
        },
      })),
    ],
  },
});
