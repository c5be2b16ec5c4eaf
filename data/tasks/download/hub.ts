import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { InputError, messageOf } from '../../../util/errors.ts';
import { proxiedFetch, ProxyError } from '../../../util/proxy.ts';
import { quoted } from '../table/index.ts';

export interface HubFile {
  path: string;
  size: number;
  /** SHA-256 of the content for a large file, Git's SHA-1 for a small one. */
  checksum: string;
  url: string;
}

const checksum = z.string().regex(/^([\da-f]{40}|[\da-f]{64})$/);
const entrySchema = z.object({
  path: z.string().refine((path) => !/^\/|[\\:]|(^|\/)\.\.(\/|$)|\p{Cc}/u.test(path)),
  size: z.number().int().nonnegative(),
  oid: checksum,
  lfs: z.object({ oid: checksum }).nullish(),
});

function hubUrl(): string {
  return (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

function accessToken(): string | undefined {
  const token = process.env.HF_TOKEN?.trim() || undefined;
  if (token === undefined || /^hf_[\w-]+$/.test(token)) return token;
  throw new InputError('HF_TOKEN is not a Hugging Face token, which starts with hf_. Correct it or unset it.');
}

/** The error for a status that a retry will not change. The hub's own text is left out, as it may contain the token. */
function refusal(status: number | undefined, what: string): InputError | undefined {
  if (status === 404) return new InputError(`${hubUrl()} has no ${what}. Check the name and HF_ENDPOINT.`);
  if (status !== 401 && status !== 403) return undefined;
  return new InputError(
    `${hubUrl()} refused access to ${what} (HTTP ${status}). ` +
      "Accept the dataset's terms on its page, and set HF_TOKEN to a token that may read it.",
  );
}

/** Node's `fetch` only says "fetch failed", and keeps the reason in `cause`. */
function networkReason(error: unknown): string {
  return messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error);
}

/** Is called before each wait for the hub's rate limit. */
export type OnWait = (seconds: number) => void;

/** The hub's limits run in five-minute windows. */
const LONGEST_WAIT_SECONDS = 600;
const MOST_WAITS = 6;

/** The hub writes `RateLimit: "api";r=0;t=123`, which is a policy, its requests left and the seconds until it renews. */
function askedSeconds({ status, headers }: Response): number | undefined {
  if (status !== 429 && status !== 503) return undefined;
  const policies = status === 429 ? (headers.get('ratelimit')?.split(',') ?? []) : [];
  const spent = policies.filter((policy) => /;\s*r=0\b/.test(policy));
  const renewals = (spent.length > 0 ? spent : policies).map((policy) => /;\s*t=(\d+)/.exec(policy)?.[1]);
  const asked = [...renewals, headers.get('retry-after') ?? undefined].map(Number).filter(Number.isFinite);
  return asked.length > 0 ? Math.max(1, ...asked) : undefined;
}

/** A `fetch` that goes through the user's proxy and waits out a rate limit. */
function hubFetch(onWait: OnWait): typeof fetch {
  return async (input, init) => {
    for (let waits = 0; ; waits++) {
      const response = await proxiedFetch(input, init).catch((error: unknown) => {
        throw error instanceof ProxyError && error.isLasting ? new InputError(error.message) : error;
      });
      const seconds = askedSeconds(response);
      if (seconds === undefined) return response;
      await response.body?.cancel();
      if (waits === MOST_WAITS || seconds > LONGEST_WAIT_SECONDS) {
        throw new InputError(
          `${hubUrl()} is limiting requests, and asks for a wait of ${seconds} s. ` +
            'Run the command again later to continue. With HF_TOKEN set, the limit is higher.',
        );
      }
      onWait(seconds);
      await sleep(seconds * 1000);
    }
  };
}

function toHubFile(entry: { path: string }, base: string): HubFile {
  const { data } = entrySchema.safeParse(entry);
  if (!data) throw new InputError(`${hubUrl()} lists ${quoted(entry.path)} with an unsafe path or no checksum.`);
  const url = `${base}/${data.path.split('/').map(encodeURIComponent).join('/')}`;
  return { path: data.path, size: data.size, checksum: data.lfs?.oid ?? data.oid, url };
}

export async function listHubFiles(repo: string, revision: string, onWait: OnWait): Promise<HubFile[]> {
  const { listFiles, HubApiError } = await import('@huggingface/hub');
  const base = `${hubUrl()}/datasets/${repo}/resolve/${encodeURIComponent(revision)}`;
  const query = { revision, recursive: true, hubUrl: hubUrl(), accessToken: accessToken(), fetch: hubFetch(onWait) };
  const files: HubFile[] = [];
  try {
    for await (const entry of listFiles({ repo: { type: 'dataset', name: repo }, ...query })) {
      if (entry.type === 'file' && !entry.path.startsWith('.git')) files.push(toHubFile(entry, base));
    }
    return files;
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (error instanceof ProxyError) throw new InputError(error.message);
    const status = error instanceof HubApiError ? error.statusCode : undefined;
    const reason = status ? `HTTP ${status}` : networkReason(error);
    throw (
      refusal(status, `dataset ${repo} at ${revision}`) ??
      new InputError(
        `${hubUrl()} did not list ${repo} (${reason}). Check the connection, or set HF_ENDPOINT to a mirror.`,
      )
    );
  }
}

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
  const token = accessToken();
  // `fetch` drops the token when the hub redirects to its storage.
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(offset > 0 && { range: `bytes=${offset}-` }),
  };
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

/** Gives what went wrong, or nothing once `partial` is complete and correct. */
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
