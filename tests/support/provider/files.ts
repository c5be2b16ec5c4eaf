import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { File, FileState } from '@google/genai';
import { demand } from './protocol.ts';

export interface StoredFile {
  name: string;
  key: string;
  mimeType: string;
  data: Buffer;
  /** A test may change these two, to expire a file or fail its processing. */
  expiresAt: number;
  state: `${FileState}`;
}

const HOUR = 3_600_000;

/** Gemini's Files API. A new file is still processing the first time that it is looked up. */
export class GeminiFiles {
  readonly uploads: StoredFile[] = [];
  #started = new Map<string, StoredFile & { size: number }>();

  /** Takes one request of a resumable upload. */
  receive(url: URL, headers: IncomingHttpHeaders, data: Buffer, key: string) {
    const command = String(headers['x-goog-upload-command']);
    if (command === 'start') {
      const id = randomUUID();
      const mimeType = String(headers['x-goog-upload-header-content-type']);
      const size = Number(headers['x-goog-upload-header-content-length']);
      const fresh = { data: Buffer.alloc(0), expiresAt: Date.now() + 48 * HOUR, state: 'PROCESSING' as const };
      this.#started.set(id, { name: `files/${id}`, key, mimeType, size, ...fresh });
      return { headers: { 'x-goog-upload-url': `${url.origin}${url.pathname}?upload_id=${id}` }, body: {} };
    }
    const file = this.#started.get(url.searchParams.get('upload_id') ?? '');
    demand(file, 'No such upload.', 404);
    demand(Number(headers['x-goog-upload-offset']) === file.data.length, 'Wrong upload offset.');
    file.data = Buffer.concat([file.data, data]);
    if (!command.includes('finalize')) return { headers: { 'x-goog-upload-status': 'active' }, body: {} };
    demand(file.data.length === file.size, 'The upload is not of the announced size.');
    this.uploads.push(file);
    return { headers: { 'x-goog-upload-status': 'final' }, body: { file: describe(file, url) } };
  }

  lookUp(url: URL, key: string): File {
    const file = this.#find(url.pathname, key);
    const described = describe(file, url);
    if (file.state === 'PROCESSING') file.state = 'ACTIVE';
    return described;
  }

  read(uri: string, key: string): Buffer {
    const file = this.#find(uri, key);
    demand(file.state === 'ACTIVE', `The File ${file.name} is not in an ACTIVE state and usage is not allowed.`);
    return file.data;
  }

  #find(uri: string, key: string): StoredFile {
    const file = this.uploads.find(({ name }) => uri.endsWith(name));
    const missing = `You do not have permission to access the File ${uri.split('/').at(-1)} or it may not exist.`;
    demand(file?.key === key && file.expiresAt > Date.now(), missing, 403);
    return file;
  }
}

function describe({ name, mimeType, state, expiresAt }: StoredFile, { origin }: URL): File {
  const expirationTime = new Date(expiresAt).toISOString();
  return { name, mimeType, state: state as FileState, expirationTime, uri: `${origin}/v1beta/${name}` };
}
