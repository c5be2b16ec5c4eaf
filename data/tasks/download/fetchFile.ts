import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../../util/errors.ts';
import { authorization, hubFetch, networkReason, refusal, type HubFile, type OnWait } from './hub.ts';

/** The download stops after this many tries in a row that add no bytes. */
const MAX_TRIES = 4;

interface Listeners {
  onBytes: (have: number) => void;
  onWait: OnWait;
}

const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;

export async function matchesChecksum(file: string, { size, checksum }: HubFile): Promise<boolean> {
  if (!fs.existsSync(file) || sizeOf(file) !== size) return false;
  const hash = checksum.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  for await (const chunk of fs.createReadStream(file)) hash.update(chunk);
  return hash.digest('hex') === checksum;
}

/** Adds to what `partial` already holds. */
async function fetchRest(remote: HubFile, partial: string, { onBytes, onWait }: Listeners): Promise<void> {
  const offset = sizeOf(partial);
  const headers = { ...authorization(), ...(offset > 0 && { range: `bytes=${offset}-` }) };
  const response = await hubFetch(onWait)(remote.url, { headers });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw refusal(response.status, `file ${remote.path}`) ?? new Error(`HTTP ${response.status}`);
  }
  // A server may ignore the range and send everything.
  let have = response.status === 206 ? offset : 0;
  fs.writeFileSync(partial, '', { flag: have > 0 ? 'a' : 'w' });
  for await (const chunk of response.body) {
    await fs.promises.appendFile(partial, chunk);
    onBytes((have += chunk.length));
    if (have > remote.size) break;
  }
}

/** `target` is created only when its checksum is right. Until then the bytes are in a `.part` file, for resuming. */
export async function fetchFile(remote: HubFile, target: string, listeners: Listeners): Promise<void> {
  const partial = `${target}.part`;
  let [tries, furthest] = [0, sizeOf(partial)];
  fs.appendFileSync(partial, '');
  while (true) {
    const problem = await tryOnce(remote, partial, listeners);
    if (!problem) return fs.renameSync(partial, target);
    tries = sizeOf(partial) > furthest ? 1 : tries + 1;
    furthest = Math.max(furthest, sizeOf(partial));
    if (tries === MAX_TRIES) {
      throw new InputError(
        `${remote.path} did not arrive (${problem}). Run the command again to continue the download.`,
      );
    }
    await sleep(250 * 2 ** (tries - 1));
  }
}

async function tryOnce(remote: HubFile, partial: string, listeners: Listeners): Promise<string | undefined> {
  try {
    if (sizeOf(partial) < remote.size) await fetchRest(remote, partial, listeners);
  } catch (error) {
    if (error instanceof InputError) throw error;
    return networkReason(error);
  }
  if (sizeOf(partial) < remote.size) return 'the connection closed early';
  if (await matchesChecksum(partial, remote)) return undefined;
  fs.rmSync(partial);
  return "its checksum is not the hub's";
}
