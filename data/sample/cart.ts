import { z } from 'zod';
import type { Task } from '../tasks/task.ts';

/** Lies beside a sample's portal, and lists what the caller's cookie has in every shop. */
export const CART_ROUTE = 'cart.json';

/**
 * The item ids in the carts of a task's sample, or none for a task that runs elsewhere.
 * `get` fetches JSON from the sample's server with the cookies of the agent's browser.
 */
export async function readCart(get: (path: string) => Promise<unknown>, task: Task): Promise<string[]> {
  const mount = /^\/([^/]+)\//.exec(task.startUrl ?? '')?.[1];
  return mount ? z.array(z.string()).parse(await get(`/${mount}/${CART_ROUTE}`)) : [];
}
