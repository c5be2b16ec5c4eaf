import ipaddr from 'ipaddr.js';
import { InputError } from '../../../util/errors.ts';

/** Gives the IP addresses of a host name, or none if it is unknown. */
export type Resolve = (hostname: string) => Promise<string[]>;

/** Says why the browser may not reach an address, or gives undefined if it may. */
export type AddressRule = (address: string) => Promise<string | undefined>;

const DEFAULT_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };
const LOCAL_NAME = /(^|\.)(localhost|local|internal|home\.arpa)$/;
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** An allowed host is `host` or `*.host` (any port), either with `:port`, a URL (its host and port) or a CIDR range. */
export function addressRule(allowedHosts: readonly string[], resolve: Resolve): AddressRule {
  const allowances = allowedHosts.map(parseAllowance);
  return async (address) => {
    const url = URL.parse(address);
    if (!url) return 'it is not a web address';
    if (!(url.protocol in DEFAULT_PORTS)) return 'only http and https addresses can be opened';
    const host = hostOf(url);
    const isAllowed = (name: string): boolean => allowances.some((allows) => allows(name, portOf(url)));
    if (isAllowed(host)) return undefined;
    if (LOCAL_NAME.test(host)) return 'it is a local or private address';
    if (ipaddr.isValid(host)) return isPublic(host) ? undefined : 'it is a local or private address';
    const isReachable = (await resolve(host)).every((ip) => isPublic(ip) || isAllowed(ip));
    return isReachable ? undefined : 'its name leads to a local or private address';
  };
}

function isPublic(ip: string): boolean {
  const address = ipaddr.process(ip);
  if (address.kind() === 'ipv4') return address.range() === 'unicast';
  // On an IPv6-only network every IPv4 site has such an address, which ends in its real one.
  if (address.match(NAT64)) return isPublic(address.toByteArray().slice(-4).join('.'));
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6);
}

/** The URL parser has already turned spellings such as `0x7f.1` and `2130706433` into `127.0.0.1`. */
function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.+$/g, '');
}

function portOf(url: URL): string | undefined {
  return url.port || DEFAULT_PORTS[url.protocol];
}

function parseAllowance(entry: string): (host: string, port?: string) => boolean {
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return (host) =>
      ipaddr.isValid(host) && ipaddr.parse(host).kind() === range[0].kind() && ipaddr.parse(host).match(range);
  }
  const isUrl = /^https?:\/\//i.test(entry);
  const isBareIpv6 = ipaddr.IPv6.isValid(entry);
  const authority = isBareIpv6 ? `[${entry}]` : entry.replace(/^\*\./, '');
  const url = URL.parse(isUrl ? entry : `http://${authority}`);
  if (!url || (!isUrl && /[*/@]/.test(authority))) {
    throw new InputError(
      `The allowed host "${entry}" cannot be read. Write it like localhost:3000, *.corp.example or 10.1.0.0/16.`,
    );
  }
  const name = hostOf(url);
  const isAnyPort = !isUrl && !/:\d+$/.test(authority);
  return (host, port) =>
    (entry.startsWith('*.') ? host.endsWith(`.${name}`) : host === name) && (isAnyPort || port === portOf(url));
}
