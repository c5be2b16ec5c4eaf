import { existsSync, readFileSync, statSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import path from 'node:path';
import { expect, test } from 'vitest';
import { buildAllure } from '../../reporters/allure/site.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { named, type Pages, visit } from '../browser/support.ts';
import { userProject } from '../support/commands.ts';

const PYTHON_DOCS = '/usr/share/doc/python3/html';
const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

function filesIn(dir: string): Pages {
  const send = (pathname: string) => (response: ServerResponse) => {
    const file = path.join(dir, pathname === '/' ? 'index.html' : pathname);
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
    return response
      .writeHead(200, { 'content-type': TYPES[path.extname(file)] ?? 'text/plain' })
      .end(readFileSync(file));
  };
  return new Proxy({}, { get: (_, pathname) => send(String(pathname)) });
}

test.skipIf(!existsSync(PYTHON_DOCS))(
  "Python's manual (Debian's python3-doc) can be searched, followed and read",
  async () => {
    const { act, target, steps } = await visit(filesIn(PYTHON_DOCS));
    const results = await act({ type: 'type', target: target('Quick search'), text: 'lru_cache', submit: true });
    const entry = await act({ type: 'click', target: named(results, 'functools.lru_cache') });
    expect(entry.url).toContain('/library/functools.html');
    expect(entry.snapshot).toContain('memoizing callable');
    expect(entry.snapshot).toMatch(/Scroll for more: \d+ px above/);
    expect((await act({ type: 'read', find: 'reduce the iterable to a single value' })).result).toContain(
      'single value. For example, reduce(lambda',
    );

    // One of the largest pages of the manual.
    const types = await act({ type: 'navigate', url: '/library/stdtypes.html#str.split' });
    expect(types.snapshot).toContain('Return a list of the words in the string');
    for (const { snapshot } of [results, entry, types]) expect(snapshot.length).toBeLessThanOrEqual(12_000);
    expect(steps.filter(({ error, screenshot, notices }) => error || !screenshot || notices.length > 0)).toEqual([]);
  },
);

test('an Allure report can be searched and opened', async () => {
  const project = userProject();
  await project.test(['--grep', '#(6|7) ']);
  const report = await buildAllure(new RunFolder(project.run), project.summary());
  const { act, first, steps } = await visit(filesIn(report));
  const found = await act({ type: 'type', target: named(first, /search|name or id/i), text: 'purple' });
  expect(found.snapshot).not.toContain('#6 ');
  const opened = await act({ type: 'click', target: named(found, /#7 /) });

  expect(opened.snapshot).toContain('Overview');
  expect(steps.filter(({ error, screenshot }) => error || !screenshot)).toEqual([]);
});
