import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

const WALL = '<title>Just a moment</title><h1>Verify you are human</h1><div class="g-recaptcha">CAPTCHA</div>';

/**
 * One loopback server for every host under `.test`, which is also the proxy for all others. The first word of a host's
 * name says how it behaves. `use` sends the browser there, and lets no name reach a real resolver.
 */
export async function startSites() {
  const [dead, woken, mended] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const serve: RequestListener = (request, response) => {
    const { host, pathname } = new URL(request.url!, `http://${request.headers.host}`);
    const kind = /^(?:www\.)?(\w+)-/.exec(host)?.[1] ?? '502';
    const send = (status: number, body: string, headers = {}) =>
      void response
        .writeHead(status, {
          'content-type': 'text/html',
          'cache-control': status === 200 ? 'max-age=600' : 'no-store',
          ...headers,
        })
        .end(body);
    if (kind === 'silent' && !dead.has(host)) return void dead.add(host);
    if (kind === 'late' && !woken.has(host)) return (woken.add(host), send(503, 'Starting.'));
    if (request.method === 'POST' || request.headers.cookie) return send(500, 'It went wrong.');
    if (pathname === '/cookie') return send(200, 'Set.', { 'set-cookie': 'a=b' });
    if (kind === 'dying' && pathname === '/next') dead.add(host);
    if (dead.has(host)) return void request.socket.destroy();
    if (kind === '407') return send(407, 'Who are you?', { 'proxy-authenticate': 'Basic realm="office"' });
    if (Number(kind) && !mended.has(host)) return send(Number(kind), 'Try again later.');
    if (kind === 'wall') return send(503, WALL);
    if (kind === 'moved') return send(302, '', { location: `http://gone-${host}/` });
    if (pathname === '/broken') return send(500, 'This one page is broken.');
    if (pathname === '/nothing') return send(404, 'No such page.');
    if (pathname === '/adverts') {
      return send(
        200,
        `<iframe src="/broken"></iframe><iframe src="//gone-ads.test/"></iframe><img src="//503-ads.test/">
        <script>fetch('//gone-ads.test/'); fetch('/broken')</script>`,
      );
    }
    send(
      200,
      `<a href="/next">Next</a> <a href="http://gone-branch.${host}/">Branch</a> <form method=post><button>Send</button></form>`,
    );
  };
  const server = createServer(serve).on('connect', ({ url }, socket) =>
    socket.on('error', () => {}).end(`HTTP/1.1 ${url?.includes('407-') ? 407 : 502} No\r\n\r\n`),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const rules = `MAP gone-* ~NOTFOUND, MAP www.gone-* ~NOTFOUND, MAP *.test ${address}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;
  return {
    use: {
      launchOptions: { args: [`--host-resolver-rules=${rules}`] },
      proxy: { server: `http://${address}`, bypass: '.test' },
      // The guard looks up no name that is allowed.
      allowedHosts: [
        '*.test',
        '*.example',
        ...['wikipedia.org', 'amazon.com', 'ebay.com'].flatMap((name) => [name, `*.${name}`]),
      ],
    },
    mend: (host: string) => void mended.add(host),
    close: () => server.close().closeAllConnections(),
  };
}
