import { z } from 'zod';
import { InputError, messageOf } from '../errors.ts';
import { quoted } from '../table.ts';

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

/** `fetch` drops the token when the hub redirects to its storage. */
export function authorization(): Record<string, string> {
  const token = accessToken();
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** An answer that asking again will not change. The hub's own words are left out, as they may echo the token. */
export function refusal(status: number | undefined, what: string): InputError | undefined {
  if (status === 404) return new InputError(`${hubUrl()} has no ${what}. Check the name and HF_ENDPOINT.`);
  if (status !== 401 && status !== 403) return undefined;
  return new InputError(
    `${hubUrl()} refused access to ${what} (HTTP ${status}). ` +
      "Accept the dataset's terms on its page, and set HF_TOKEN to a token that may read it.",
  );
}

/** Node's `fetch` only says "fetch failed", and keeps the reason in `cause`. */
export function networkReason(error: unknown): string {
  return messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error);
}

function toHubFile(entry: { path: string }, base: string): HubFile {
  const { data } = entrySchema.safeParse(entry);
  if (!data) throw new InputError(`${hubUrl()} lists ${quoted(entry.path)} with an unsafe path or no checksum.`);
  const url = `${base}/${data.path.split('/').map(encodeURIComponent).join('/')}`;
  return { path: data.path, size: data.size, checksum: data.lfs?.oid ?? data.oid, url };
}

export async function listHubFiles(repo: string, revision: string): Promise<HubFile[]> {
  const { listFiles, HubApiError } = await import('@huggingface/hub');
  const base = `${hubUrl()}/datasets/${repo}/resolve/${encodeURIComponent(revision)}`;
  const query = { revision, recursive: true, hubUrl: hubUrl(), accessToken: accessToken() };
  const files: HubFile[] = [];
  try {
    for await (const entry of listFiles({ repo: { type: 'dataset', name: repo }, ...query })) {
      if (entry.type === 'file' && !entry.path.startsWith('.git')) files.push(toHubFile(entry, base));
    }
    return files;
  } catch (error) {
    if (error instanceof InputError) throw error;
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
