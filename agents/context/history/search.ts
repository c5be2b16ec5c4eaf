import { z } from 'zod';
import { rememberIn } from '../../../util/cache.ts';
import { cachePath } from '../../../util/paths.ts';
import { recordLine, type History } from '../../../data/tasks/history.ts';
import type { Embedder } from '../../../models/embeddings.ts';

/** The paper gives an agent the top 10 to 20. */
const RECORDS_PER_SEARCH = 20;
/** The usual constant of reciprocal rank fusion: the larger, the less a list's first few places dominate. */
const FUSION_DAMPING = 60;

/** A query is mostly a plain question. Matching on these words would bury the few records that share its topic. */
const STOP_WORDS = new Set(
  `a an and are as at be by did do does for from has have how i in is it me my of on or s that the their they this to
  user was what when where which who with favorite favourite prefer preference preferred typical usual usually`.split(
    /\s+/,
  ),
);

/** Gives positions in the history, best match first. */
type Ranker = (query: string) => Promise<number[]>;

async function keywordRanker({ records }: History): Promise<Ranker> {
  const { default: MiniSearch } = await import('minisearch');
  const index = new MiniSearch({
    fields: ['type', 'object', 'website'],
    processTerm: (term) =>
      STOP_WORDS.has(term.toLowerCase()) ? null : term.toLowerCase().replace(/(?<=\p{L}{3})s$/u, ''),
    searchOptions: { prefix: (term) => term.length > 3 },
  });
  index.addAll(records.map((record, id) => ({ ...record, id })));
  return async (query) => index.search(query).map(({ id }) => Number(id));
}

function unitVector(vector: number[]): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return Float32Array.from(vector, (value) => value / length);
}

/** Embeds each distinct text once for all workers and runs. Base64 takes a quarter of the room of JSON numbers. */
async function documentVectors(
  texts: string[],
  embedder: Embedder,
  signal?: AbortSignal,
): Promise<Map<string, Float32Array>> {
  const distinct = [...new Set(texts)];
  const packed = await rememberIn(cachePath('embeddings'))([embedder.id, distinct], z.array(z.string()), async () => {
    const vectors = await embedder.embed(distinct, { kind: 'document', signal });
    return vectors.map((vector) => Buffer.from(unitVector(vector).buffer).toString('base64'));
  });
  const unpack = (base64 = ''): Float32Array => new Float32Array(Uint8Array.from(Buffer.from(base64, 'base64')).buffer);
  return new Map(distinct.map((text, index) => [text, unpack(packed[index])]));
}

async function meaningRanker({ records }: History, embedder: Embedder, signal?: AbortSignal): Promise<Ranker> {
  const texts = records.map(({ type, object }) => `${type}: ${object}`);
  const vectors = await documentVectors(texts, embedder, signal);
  return async (query) => {
    const [wanted = []] = await embedder.embed([query], { kind: 'query', signal });
    const similarity = (text: string): number =>
      vectors.get(text)?.reduce((total, value, axis) => total + value * (wanted[axis] ?? 0), 0) ?? 0;
    return bestFirst(texts.map((text, position) => [position, similarity(text)]));
  };
}

function bestFirst(scored: [position: number, score: number][]): number[] {
  return scored.sort(([, a], [, b]) => b - a).map(([position]) => position);
}

/** Only the top of each ranking counts, because a match far down is likely to be chance. */
function fuse(rankings: number[][]): number[] {
  const scores = new Map<number, number>();
  for (const ranking of rankings) {
    for (const [rank, position] of ranking.slice(0, RECORDS_PER_SEARCH).entries()) {
      scores.set(position, (scores.get(position) ?? 0) + 1 / (FUSION_DAMPING + rank));
    }
  }
  return bestFirst([...scores]);
}

/** As shown in reports. */
export function searchMethod(embeddingModel: string | undefined): string {
  return embeddingModel ? `meaning (${embeddingModel}) and keywords` : 'keywords only';
}

/** Searches by meaning and by keyword, or without an embedder by keyword alone. Gives one line for each record. */
export async function indexHistory(
  history: History,
  embedder?: Embedder,
  signal?: AbortSignal,
): Promise<(query: string) => Promise<string[]>> {
  const rankers = await Promise.all([
    ...(embedder ? [meaningRanker(history, embedder, signal)] : []),
    keywordRanker(history),
  ]);
  const lines = history.records.map(recordLine);
  return async (query) => {
    if (query.trim() === '') return [];
    const rankings = await Promise.all(rankers.map((rank) => rank(query)));
    return fuse(rankings)
      .slice(0, RECORDS_PER_SEARCH)
      .flatMap((position) => lines[position] ?? []);
  };
}
