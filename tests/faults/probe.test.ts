import { expect, onTestFinished, test } from 'vitest';
import { probeIn } from '../../agents/browser/session/probe.ts';
import { serve, sharedBrowser } from '../browser/support.ts';

test('a probe gives its answer although the browser never closes its tab', async () => {
  const { origin } = await serve({ '/': 'Up', '/down': (response) => response.writeHead(503).end('Down') });
  const context = await (await sharedBrowser()).newContext();
  onTestFinished(() => context.close());
  context.on('page', (page) => (page.close = () => new Promise(() => {})));
  const probe = probeIn(context);
  expect(await Promise.all([probe([origin]), probe([`${origin}/down`])])).toEqual([true, false]);
}, 25_000);
