import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { configEdit } from '../../cli/configEdit.ts';
import { beforeSpreadIn } from '../../fixtures/config/spread.ts';
import { ego2webProject, withEgo2Web } from '../../index.ts';
import { scratch } from '../support/commands.ts';

const namesOf = ({ projects = [] }) =>
  projects.filter((each: any) => each.default !== false).map((each: any) => each.name);

describe('withEgo2Web', () => {
  test('it keeps every setting, and changes nothing in the config that it is given', () => {
    const webServer = [{ command: 'a' }, { command: 'b' }];
    const settings = {
      testDir: 'e2e',
      testMatch: '*.e2e.ts',
      retries: 3,
      timeout: 5,
      use: { locale: 'de' },
      webServer,
    };
    const given = { ...settings, grepInvert: /@slow/, build: { external: ['x'] }, projects: [{ name: 'e2e' }] };
    const copy = structuredClone(given);
    const config = withEgo2Web(given);
    expect(given).toEqual(copy);
    expect(config).toMatchObject({ ...settings, build: { external: ['x', expect.any(String)] } });
    expect(config.projects![0]).toEqual({ name: 'e2e', grepInvert: [/@slow/, expect.any(RegExp)] });
    expect(namesOf(config as never)).toEqual(['e2e']);
  });

  test.for([
    ['dot', [['dot']]],
    [
      [['junit', { outputFile: 'a' }], ['allure-playwright']],
      [['junit', { outputFile: 'a' }], ['allure-playwright']],
    ],
    [undefined, [[process.env.CI ? 'dot' : 'list']]],
  ] as const)('the reporter %j comes before ours, also when wrapped twice', ([reporter, expected]) => {
    expect(withEgo2Web(withEgo2Web({ reporter: reporter as never })).reporter!.slice(0, -2)).toEqual(expected);
  });

  test("an added project gives way to a user's name, and takes none of their logins to the web", () => {
    const use = { storageState: 'me.json', extraHTTPHeaders: { authorization: 'mine' }, navigationTimeout: 9 };
    const { projects } = withEgo2Web({
      use,
      repeatEach: 5,
      projects: [{ name: 'Local', use: { startUrl: '/' } as {} }],
    });
    expect(projects!.map(({ name }) => name).filter((name) => /local/i.test(name!))).toEqual([
      'Local',
      'ego2web-local',
    ]);
    const gemini = projects!.find(({ name }) => name === 'gemini')!;
    expect(gemini).toMatchObject({ repeatEach: 1, use: { storageState: { cookies: [] }, navigationTimeout: 0 } });
    expect(gemini.use!.extraHTTPHeaders).toEqual({});
  });

  test('a config that lists benchmark projects gets no more, and its own tests keep a project', () => {
    const projects = [ego2webProject('mine'), { name: 'plain', use: { model: 'openai/a' } as {}, retries: 7 }];
    expect(withEgo2Web({ retries: 1, projects }).projects).toMatchObject([
      { grepInvert: [expect.any(RegExp)] },
      { name: 'mine', fullyParallel: true, retries: [{ count: 2 }] },
      { name: 'plain', fullyParallel: true, retries: 7 },
    ]);
  });
});

test.for([
  ['defineConfig<A>({ ...ego2webConfig(), retries: 1 })', [], false],
  [
    `({ 'retries': 1, reporter, use: { testDir: '}' }, /* webServer: */ ...a.ego2webConfig() })`,
    ['retries', 'reporter', 'use'],
    false,
  ],
  [
    "({ testMatch: /[{'/]\\(/, // ...ego2webConfig(),\n timeout: 4 / 2, ...ego2webConfig() })",
    ['testMatch', 'timeout'],
    false,
  ],
  ['const base = { retries: 1 }; ({ ...base, ...ego2webConfig() })', ['...'], true],
  ['defineConfig(base, ego2webConfig())', [], true],
  ['defineConfig<A>(base, { ...ego2webConfig() })', [], true],
  ['defineConfig(ego2webConfig(), mine)', [], false],
] as const)('before the spread in %s', ([source, keys, hasOtherConfig]) => {
  expect(beforeSpreadIn(source)).toEqual({ keys, hasOtherConfig });
});

const IMPORT = "import { withEgo2Web } from 'playwright-ego2web';\n";
const REQUIRE = "const { withEgo2Web } = require('playwright-ego2web');\n";

test.for([
  "// export default 1\n«import a from 'a';\nexport default ‹defineConfig<A, B>({\n  a: ';)',\n})›;\n",
  "«import a from 'a'\nexport default ‹{\n  a\n} satisfies A›\nexport const b = 1\n",
  '«export default ‹ci\n  ? a\n  : b›; // Chosen.\n',
  "// @ts-check\n«const a = require('a');\nconst config = {};\nmodule.exports = ‹config›;\n",
  "«import a from 'a';\r\nexport default ‹a({\r\n})›;\r\n",
])('the edit that init prints is a patch of %j', (marked) => {
  const source = marked.replace(/[«‹›]/g, '');
  const dir = scratch({ 'a.ts': source });
  const input = `${configEdit('a.ts', source)!.join('\n')}\n`;
  execFileSync('git', ['apply', '--unidiff-zero', '--whitespace=nowarn'], { cwd: dir, input });
  expect(readFileSync(path.join(dir, 'a.ts'), 'utf8')).toBe(
    marked
      .replace('«', source.includes('require') ? REQUIRE : IMPORT)
      .replace('‹', 'withEgo2Web(')
      .replace('›', ')'),
  );
});

test('a config that is exported in another way gets no patch', () => {
  expect(configEdit('a.ts', "export { default } from './base';")).toBeUndefined();
});
