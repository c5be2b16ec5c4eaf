import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Browser, type BrowserContextOptions, chromium } from '@playwright/test';
import { afterAll, onTestFinished } from 'vitest';
import type { Observation } from '../../agents/browser/actions.ts';
import { findChromium } from '../../agents/browser/chromium.ts';
import { type BrowserOptions, openBrowser } from '../../agents/browser/open.ts';
import type { Step } from '../../data/run/records.ts';

export type Pages = Record<string, string | ((response: ServerResponse, request: IncomingMessage) => unknown)>;

/** Serves pages on a loopback port, and lists what was asked of it. */
export async function listen(pages: Pages = {}) {
  const hits: string[] = [];
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url!, 'http://site');
    if (pathname !== '/favicon.ico') hits.push(`${request.method} ${request.url}`);
    const page = pages[pathname];
    response.setHeader('content-type', pathname.endsWith('.js') ? 'text/javascript' : 'text/html; charset=utf-8');
    if (typeof page === 'function') page(response, request);
    else response.writeHead(page === undefined ? 404 : 200).end(page ?? 'Not found');
  });
  server.on('upgrade', (request, socket) => {
    hits.push(`UPGRADE ${request.url}`);
    socket.destroy();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  const close = () => server.close().closeAllConnections();
  return { origin: `http://127.0.0.1:${port}`, port, hits, server, close };
}

/** The same, until the test ends. */
export async function serve(pages?: Pages) {
  const site = await listen(pages);
  onTestFinished(site.close);
  return site;
}

export const launch = (args: string[] = []) => chromium.launch({ executablePath: findChromium(), args });

let shared: Promise<Browser> | undefined;
export const sharedBrowser = () => (shared ??= launch());
afterAll(async () => (await shared)?.close());

type Options = Partial<BrowserOptions> & { context?: BrowserContextOptions; chromium?: Browser };

/** Opens a recorded browser on the `/` of the given pages. */
export async function visit(pages: Pages | string, options: Options = {}) {
  const site = await serve(typeof pages === 'string' ? { '/': pages } : pages);
  const context = await (options.chromium ?? (await sharedBrowser())).newContext(options.context);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const steps: (Omit<Step, 'screenshot'> & { screenshot?: Buffer })[] = [];
  const browser = await openBrowser({
    page,
    startUrl: `${site.origin}/`,
    maxSteps: 40,
    allowedHosts: [`localhost:${site.port}`],
    allowPurchases: false,
    signal: new AbortController().signal,
    onStep: (step, screenshot) => void steps.push({ ...step, screenshot }),
    // Generous, so that a busy machine is not taken for a hung page.
    pageTimeoutMs: 20_000,
    ...options,
  });
  let seen = await browser.observe();
  const act: typeof browser.act = async (...args) => (seen = await browser.act(...args));
  const target = (name: string) => named(seen, name);
  const click = (name: string) => act({ type: 'click', target: target(name) });
  return { ...site, page, browser, steps, first: seen, act, target, click };
}

export function named({ elements, snapshot }: Observation, name: string | RegExp) {
  const element = elements.find((candidate) =>
    typeof name === 'string' ? candidate.name === name : name.test(candidate.name),
  );
  if (!element) throw new Error(`Nothing is named ${name} in:\n${snapshot}`);
  return { ref: element.ref };
}

export const centreOf = (box: { x: number; y: number; width: number; height: number } | null) => ({
  x: box!.x + box!.width / 2,
  y: box!.y + box!.height / 2,
});

/** An iframe from the same server under another site's name, which Chromium runs in a process of its own. */
export const crossSiteFrame = (path: string, style = 'width:400px;height:250px') =>
  `<iframe style="${style}"></iframe><script>document.currentScript.previousSibling.src = 'http://localhost:' + location.port + '${path}'</script>`;
