import { z } from 'zod';
import type { ModelReply, ModelRequest, Part } from '../../../models/model.ts';
import type { Call, Piece, SentMessage } from './format.ts';
import type { CopySize, Pictures } from './pictures.ts';

/** Where providers put reasoning that only they can read. It is long, and tells a person nothing. */
const ENCRYPTED = /^(signature|thoughtSignature|encrypted_content)$/;
const DATA_URL = /^data:image\/[\w.+-]+;base64,/;

const itemSchema = z.object({ type: z.unknown(), mimeType: z.unknown(), media_type: z.unknown() }).partial();

/** Turns what a model was sent, and what it replied, into the pieces that a transcript stores. */
export class PieceMaker {
  readonly #pictures: Pictures;
  readonly #size: CopySize;

  constructor(pictures: Pictures, size: CopySize) {
    this.#pictures = pictures;
    this.#size = size;
  }

  request(request: ModelRequest): Pick<Call, 'messages' | 'schema' | 'tools' | 'options'> {
    const { system, schema, tools, effort, videoResolution, tier, maxOutputTokens } = request;
    const messages = request.messages.map(({ role, native = [], parts }): SentMessage => ({
      role,
      pieces: [...native.flatMap((item) => this.#json(item)), ...parts.map((part) => this.#part(part))],
    }));
    const options = Object.entries({ effort, videoResolution, tier, maxOutputTokens });
    return {
      messages: system ? [{ role: 'system', pieces: [{ type: 'text', text: system }] }, ...messages] : messages,
      schema: schema ? this.#json(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })) : [],
      tools: tools ? this.#json(tools) : [],
      options: Object.fromEntries(options.flatMap(([name, value]) => (value ? [[name, String(value)]] : []))),
    };
  }

  reply({ text, native = [] }: ModelReply): Piece[] {
    return [{ type: 'text', text: text ?? '' }, ...native.flatMap((item) => this.#json(item))];
  }

  #part(part: Part): Piece {
    if (part.type === 'text') return { type: 'text', text: part.text };
    return part.type === 'image' ? this.#pictures.picture(part.data, this.#size) : this.#pictures.video(part.hash);
  }

  /** An item without its pictures, and then those pictures. */
  #json(item: unknown): Piece[] {
    const pictures: Piece[] = [];
    const lift = (base64: string): string => {
      pictures.push(this.#pictures.picture(Buffer.from(base64, 'base64'), this.#size));
      return `[picture ${pictures.length}]`;
    };
    const text = JSON.stringify(item ?? null, function (this: unknown, name, value: unknown) {
      if (typeof value !== 'string') return value;
      if (DATA_URL.test(value)) return lift(value.replace(DATA_URL, ''));
      const owner = name === 'data' ? itemSchema.safeParse(this).data : undefined;
      if (owner && String(owner.mimeType ?? owner.media_type).startsWith('image/')) return lift(value);
      const isEncrypted = ENCRYPTED.test(name) || owner?.type === 'redacted_thinking';
      return isEncrypted ? `[${value.length} encrypted characters]` : value;
    });
    return [{ type: 'json', text }, ...pictures];
  }
}
