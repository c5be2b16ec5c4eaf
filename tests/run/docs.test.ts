import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/commands.ts';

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
