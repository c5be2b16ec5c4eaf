import { proxiedFetch, ProxyError, proxyFor } from '../util/proxy.ts';
import { FatalModelError, ModelError } from './errors.ts';

/** For a program that makes its own calls, and would report a proxy's refusal only as a failed connection. */
export async function requireProxyPasses(address: string, signal: AbortSignal): Promise<void> {
  try {
    if (proxyFor(new URL(address))) await proxiedFetch(address, { method: 'HEAD', redirect: 'manual', signal });
  } catch (error) {
    if (error instanceof ProxyError) throw new (error.isLasting ? FatalModelError : ModelError)(error.message);
  }
}
