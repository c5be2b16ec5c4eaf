import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, start, userProject } from '../support/commands.ts';
import { filesInPage } from '../support/docs.ts';

const PAGES = [
  'README.md',
  ...readdirSync(path.join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => path.join('docs', name)),
].map((page) => path.join(ROOT, page));
const prose = (file: string) => readFileSync(file, 'utf8').replace(/^```[^]*?^```/gm, '');
const anchorsOf = (file: string) =>
  [...prose(file).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
const linksOf = (page: string) =>
  [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([link, file, anchor]) => ({
    link: `${path.basename(page)} ${link}`,
    file: file ? path.resolve(path.dirname(page), file) : page,
    anchor,
  }));

test('every link in the manual leads to a page and a heading', () => {
  const broken = PAGES.flatMap(linksOf).filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README leads to every page', () => {
  expect(linksOf(PAGES[0]!).map(({ file }) => file)).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

test('every TypeScript sample compiles', async () => {
  // These two need their frameworks, with which tests/real/frameworks.test.ts runs them.
  const needsFramework = /from '(ai|@openai\/agents|\.\/vercel-agent\.ts)'/;
  const agent = filesInPage('docs/your-agent.md')['my-agent.ts']!;
  const samples = PAGES.flatMap((page, folder) =>
    [...readFileSync(page, 'utf8').matchAll(/^```ts\n(?:\/\/ (\S+\.ts)\n)?([^]*?)^```/gm)].flatMap(
      ([, name, code], number) =>
        needsFramework.test(code!)
          ? []
          : [
              [`${folder}/my-agent.ts`, agent],
              [`${folder}/${name ?? `${number}.ts`}`, code!],
            ],
    ),
  );
  const files = Object.fromEntries(samples);
  const { dir } = userProject(files);
  for (const name of ['@types', 'openai'])
    symlinkSync(path.join(ROOT, 'node_modules', name), path.join(dir, 'node_modules', name));
  const flags = '--noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext --types node'.split(
    ' ',
  );
  expect(Object.keys(files).length).toBeGreaterThan(30);
  const compiled = await start(path.join(ROOT, 'node_modules/.bin/tsc'), [...flags, ...Object.keys(files)], {
    cwd: dir,
  });
  expect(compiled).toMatchObject({ code: 0, output: '' });
});

test('the page of exports names each one', () => {
  const exported = [...readFileSync(path.join(ROOT, 'index.ts'), 'utf8').matchAll(/\{([^}]*)\}/g)].flatMap(
    ([, names]) => names!.match(/\w+/g)!,
  );
  const page = prose(path.join(ROOT, 'docs/exports.md'));
  expect(exported.filter((name) => !new RegExp(`\`(new )?${name}[\`(]`).test(page))).toEqual([]);
});
