import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { configEdit } from '../../cli/configEdit.ts';
import { writtenSettings } from '../../fixtures/config/writtenSettings.ts';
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
    expect(withEgo2Web(withEgo2Web({ reporter: reporter as never })).reporter!.slice(0, -1)).toEqual(expected);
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

  test('exactly the named projects run tasks, and a shipped one can be named', () => {
    const stagehand = { name: 'e2e', use: { model: 'openai/a' } as {} };
    const projects = [stagehand, { name: 'bench' }, { name: 'gpt' }, ego2webProject('unnamed')];
    const config = withEgo2Web({ projects }, { projects: ['bench', 'ego2web-gpt'] });
    const runs = (title: string) =>
      config.projects!.flatMap(({ name, grepInvert }) =>
        [grepInvert!].flat().some((each) => each.test(title)) ? [] : name,
      );
    expect(runs('#0 @benchmark-ego2web')).toEqual(['bench', 'ego2web-gpt']);
    expect(runs('my test')).toEqual(['e2e', 'gpt']);
    expect(config.projects![0]!.use).toEqual(stagehand.use);
    expect(() => withEgo2Web({ projects }, { projects: ['bnech'] })).toThrow(/"bnech".*Choose from e2e, bench, /);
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

const SETTINGS = ['testDir', 'testMatch', 'workers', 'retries', 'reporter', 'webServer'];
const BASE = { 'base.ts': "export default { testDir: 'e2e' };", 'agent.ts': 'export const agent = { retries: 3 };' };

test.for([
  ['export default defineConfig<A>({ ...ego2webConfig(), retries: 1 })', 'retries'],
  [`({ 'retries': 1, reporter, use: { a: '}' }, /* webServer: */ ...a.ego2webConfig() })`, 'retries reporter'],
  ["({ testMatch: /[{'/]\\(/, // retries: 1,\n workers: 4 / 2, ...ego2webConfig() })", 'testMatch workers'],
  ['const ours = ego2webConfig(); export default wrap({ workers: 1, ...ours })', 'workers'],
  ['const base = { retries: 1 }; export default defineConfig(base, ego2webConfig())', 'retries'],
  ["import base from './base'; export default { ...base, ...ego2webConfig() }", 'testDir'],
  ["import base from './base.js'\nexport default defineConfig<A>(base, ego2webConfig())", 'testDir'],
  ["const base = require('./base'); module.exports = { ...base, ...ego2webConfig() }", 'testDir'],
  ["import { agent } from './agent'; export default { ...ego2webConfig(), use: { webAgent: agent } }", ''],
  ["const e2e = { name: 'e2e', retries: 1 }; ({ ...ego2webConfig(), projects: [e2e, { testDir: 'a' }] })", ''],
  ['const client = new Client({ retries: 3 }); ({ ...ego2webConfig(), ...(ci ? { workers: 1 } : {}) })', ''],
  ["const ours = { ...ego2webConfig() }; ({ ...ours, reporter: [...ours.reporter, ['json']] })", ''],
] as const)('the settings that are written in %s', ([source, expected]) => {
  const written = writtenSettings(path.join(scratch({ ...BASE, 'config.ts': source }), 'config.ts'));
  expect(SETTINGS.filter((name) => written.has(name)).join(' ')).toBe(expected);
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
  const input = `${configEdit('a.ts', source, '{ projects: [] }')!.join('\n')}\n`;
  execFileSync('git', ['apply', '--unidiff-zero', '--whitespace=nowarn'], { cwd: dir, input });
  expect(readFileSync(path.join(dir, 'a.ts'), 'utf8')).toBe(
    marked
      .replace('«', source.includes('require') ? REQUIRE : IMPORT)
      .replace('‹', 'withEgo2Web(')
      .replace('›', ', { projects: [] })'),
  );
});

test('a config that is exported in another way gets no patch', () => {
  expect(configEdit('a.ts', "export { default } from './base';", '{}')).toBeUndefined();
});
