import { expect, test, vi } from 'vitest';
import { loadDotEnv } from '../../data/env.ts';
import { createModel } from '../../models/providers.ts';
import { proxyFor } from '../../util/proxy.ts';
import { redact } from '../../util/secrets.ts';
import { scratch } from '../support/commands.ts';
import { behindProxy, PROXY_PASSWORD, startProxy } from '../support/proxy.ts';
import { saying, useEnv, useProvider } from './support.ts';

const NAMES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
function setProxies(env: Record<string, string>) {
  for (const name of NAMES) vi.stubEnv(name, env[name]);
}

test.each([
  ['', 'https://api.example.com', true],
  ['', 'http://localhost:8080', false],
  ['', 'http://127.0.0.2:8080', false],
  ['', 'http://[::1]:8080', false],
  ['', 'http://0.0.0.0:8000', false],
  ['example.com', 'https://api.example.com', false],
  ['example.com', 'https://notexample.com', true],
  ['a.test, .Example.COM', 'https://example.com', false],
  ['*.example.com', 'https://api.example.com', false],
  ['example.com:443', 'https://api.example.com', false],
  ['example.com:8443', 'https://example.com', true],
  ['10.0.0.0/8', 'http://10.2.3.4:8000', false],
  ['10.0.0.0/8,1.2.3.4/99', 'https://example.com', true],
  ['a.test,*', 'https://example.com', false],
])('with NO_PROXY "%s", %s goes through the proxy: %s', (exempt, url, isProxied) => {
  useEnv({});
  setProxies({ https_proxy: 'proxy.test:3128', HTTP_PROXY: 'http://proxy.test:3128', no_proxy: exempt });
  expect(proxyFor(new URL(url))?.host).toBe(isProxied ? 'proxy.test:3128' : undefined);
});

test('the environment wins over .env in either case, and other programs get both cases', () => {
  useEnv({});
  setProxies({ HTTPS_PROXY: 'typed.test:1', http_proxy: '' });
  loadDotEnv(scratch({ '.env': 'https_proxy=http://saved.test:2\nHTTP_PROXY=http://saved.test:3\nNO_PROXY=a.test' }));
  const expected = ['http://saved.test:3', 'http://typed.test:1', 'a.test,localhost,127.0.0.1,::1,0.0.0.0'];
  expect(NAMES.map((name) => process.env[name])).toEqual(expected.flatMap((value) => [value, value]));
});

test.each(['http://me:12/secret@p.test', 'me:12#secret@p.test', 'http://me:secret%@p.test', 'socks5://me:secret@p'])(
  'the address %s is refused and not shown',
  (address) => {
    useEnv({});
    setProxies({ HTTPS_PROXY: address });
    expect(() => proxyFor(new URL('https://example.com'))).toThrow(/^HTTPS_PROXY must be (?!.*secret)/);
  },
);

test("a plain request is forwarded, and each refusal is named as the proxy's", async () => {
  const [proxy, provider] = await Promise.all([startProxy(), useProvider()]);
  vi.stubEnv('EGO2WEB_MODEL_RETRIES', '0');
  const call = (scheme: string, address: string) => {
    setProxies({ HTTP_PROXY: address, HTTPS_PROXY: address });
    vi.stubEnv('OPENAI_BASE_URL', behindProxy(provider.env.OPENAI_BASE_URL, scheme));
    return createModel('openai/gpt-6.1-sol').generate(saying('Hi'));
  };
  await call('http', proxy.url);
  expect(proxy.hits).toEqual([expect.stringMatching(/^POST http:\/\/far\.test/)]);
  await expect(call('https', proxy.url)).rejects.toThrow(/certificate for far\.test.*NODE_EXTRA_CA_CERTS/);
  for (const scheme of ['http', 'https']) {
    const named = `The proxy http://${proxy.host} in ${scheme.toUpperCase()}_PROXY`;
    await expect(call(scheme, `me:wrong@${proxy.host}`)).rejects.toThrow(RegExp(`^${named} refused.*407.*password`));
    for (const status of [403, 502]) {
      proxy.refuses = status;
      await expect(call(scheme, proxy.url)).rejects.toThrow(RegExp(`${named} refused.*HTTP ${status}`));
    }
  }
  await provider.close();
  await expect(call('https', provider.url)).rejects.toThrow(/The proxy .* cannot be reached \(ECONNREFUSED\)/);
  expect(provider.calls).toHaveLength(1);
});

test("a proxy's password is removed from text, however short, as typed and decoded", () => {
  useEnv({});
  setProxies({ HTTPS_PROXY: `http://me:${encodeURIComponent(PROXY_PASSWORD)}@p.test`, http_proxy: 'http://me:pw1@p' });
  const shown = redact(`${process.env.HTTPS_PROXY} ${process.env.http_proxy} ${PROXY_PASSWORD}`);
  expect(shown).not.toMatch(/marker|pw1/);
});
