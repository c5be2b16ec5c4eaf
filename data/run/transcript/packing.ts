import { FORMAT_VERSION } from '../../../util/files.ts';
import type { Call, PackedCall, Piece, SentMessage } from './format.ts';

/** A shorter common start would save about as much as naming it takes. */
const SHORTEST_SHARED = 100;
/** A text that grows from call to call is among the last few. */
const TEXTS_COMPARED = 12;

const LOST = { type: 'text', text: '[The line of the transcript that held this is damaged.]' } satisfies Piece;

export type Clean = (text: string) => string;

function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  // Other languages cannot read half of a surrogate pair.
  return /[\ud800-\udbff]/.test(a[length - 1] ?? '') ? length - 1 : length;
}

/** Turns the calls of one file into lines, so that each piece, message and common start of texts is stored once. */
export class Packer {
  readonly #pieces = new Map<string, number>();
  readonly #messages = new Map<string, number>();
  readonly #recent: { piece: number; text: string }[] = [];

  /** `clean` removes secrets. It sees each text whole, before any part of it is left out as a repeat. */
  pack({ messages, schema, tools, reply, ...facts }: Call, clean: Clean): PackedCall {
    const added: Pick<PackedCall, 'newPieces' | 'newMessages'> = { newPieces: [], newMessages: [] };
    const idsOf = (pieces: Piece[]): number[] => pieces.map((piece) => this.#pieceId(piece, added.newPieces, clean));
    let lastMessage: number | undefined;
    for (const { role, pieces } of messages) {
      const message = { follows: lastMessage, role, pieces: idsOf(pieces) };
      const key = JSON.stringify(message);
      if (!this.#messages.has(key)) {
        added.newMessages.push({ id: this.#messages.size, ...message });
        this.#messages.set(key, this.#messages.size);
      }
      lastMessage = this.#messages.get(key);
    }
    return {
      formatVersion: FORMAT_VERSION,
      ...facts,
      failedTries: facts.failedTries?.map(clean),
      error: facts.error && clean(facts.error),
      problem: facts.problem && clean(facts.problem),
      lastMessage,
      schema: idsOf(schema),
      tools: idsOf(tools),
      reply: idsOf(reply),
      ...added,
    };
  }

  #pieceId(piece: Piece, added: PackedCall['newPieces'], clean: Clean): number {
    const key = JSON.stringify(piece);
    const known = this.#pieces.get(key);
    if (known !== undefined) return known;
    const id = this.#pieces.size;
    this.#pieces.set(key, id);
    if ('text' in piece) {
      const text = piece.type === 'json' ? cleanJson(piece.text, clean) : clean(piece.text);
      added.push({ id, type: piece.type, ...this.#shortened(id, text) });
    } else added.push({ id, ...piece });
    return id;
  }

  #shortened(id: number, text: string): { text: string; startsAs?: { piece: number; length: number } } {
    if (text.length < SHORTEST_SHARED) return { text };
    const [best] = this.#recent
      .map(({ piece, text: other }) => ({ piece, length: commonLength(text, other) }))
      .sort((a, b) => b.length - a.length);
    if (this.#recent.push({ piece: id, text }) > TEXTS_COMPARED) this.#recent.shift();
    return best && best.length >= SHORTEST_SHARED ? { startsAs: best, text: text.slice(best.length) } : { text };
  }
}

/** Value by value, because a provider may put JSON inside JSON, where a secret is escaped twice. */
function cleanJson(json: string, clean: Clean): string {
  return JSON.stringify(JSON.parse(json), (_name, value: unknown) =>
    typeof value === 'string' ? clean(value) : value,
  );
}

/** The calls of one file. Those that sent the same piece or message share one object for it. */
export function unpackCalls(lines: PackedCall[]): Call[] {
  const pieces = new Map<number, Piece>();
  const conversations = new Map<number | undefined, SentMessage[]>([[undefined, []]]);
  const piecesOf = (ids: number[]): Piece[] => ids.map((id) => pieces.get(id) ?? LOST);
  const upTo = (id: number | undefined): SentMessage[] => conversations.get(id) ?? [{ role: 'user', pieces: [LOST] }];
  const startOf = ({ piece, length }: { piece: number; length: number }): string => {
    const earlier = pieces.get(piece);
    return earlier && 'text' in earlier ? earlier.text.slice(0, length) : `${LOST.text} `;
  };

  return lines.map(({ formatVersion: _version, newPieces, newMessages, lastMessage, ...line }) => {
    for (const { id, ...piece } of newPieces) {
      if (!('text' in piece)) pieces.set(id, piece);
      else pieces.set(id, { type: piece.type, text: (piece.startsAs ? startOf(piece.startsAs) : '') + piece.text });
    }
    for (const { id, follows, role, pieces: ids } of newMessages) {
      conversations.set(id, [...upTo(follows), { role, pieces: piecesOf(ids) }]);
    }
    const { schema, tools, reply } = line;
    return {
      ...line,
      messages: upTo(lastMessage),
      schema: piecesOf(schema),
      tools: piecesOf(tools),
      reply: piecesOf(reply),
    };
  });
}
