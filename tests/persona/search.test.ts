import { beforeEach, expect, test, vi } from 'vitest';
import { chooseEmbedder, requireEmbedder } from '../../agents/context/history/embedder.ts';
import { indexHistory } from '../../agents/context/history/search.ts';
import { canEmbedLocally } from '../../models/localEmbeddings.ts';
import { useEnv } from '../models/support.ts';
import { scratch } from '../support/commands.ts';

const record = (object: string, website = 'shop.example') => ({
  timestamp: '2025-01-01',
  type: 'visit',
  object,
  website,
});
const errands = Array.from({ length: 50 }, (_, index) => record(`errand number ${index}`));
const history = {
  hash: 'h',
  records: [...errands, record('Large breed kibble'), record('Order 77', 'zanzibar.example')],
};

/** Knows one likeness, and counts what it is asked to embed. */
function petEmbedder(id = 'test/pets') {
  const embed = vi.fn(async (texts: string[]) => texts.map((text) => (/kibble|pet/.test(text) ? [9, 0] : [0, 3])));
  return { id, embed };
}

beforeEach(() => useEnv({ EGO2WEB_CACHE: scratch(), PERSONA2WEB_EMBEDDINGS: '' }));

test('keywords match sites, plurals and prefixes, but not the filler of a question', async () => {
  const search = await indexHistory(history);
  expect(await search('what is my usual kibbles?')).toEqual(['2025-01-01 | visit | Large breed kibble | shop.example']);
  expect(await search('zanzi')).toHaveLength(1);
  expect(await search('errand')).toHaveLength(20);
  for (const query of ['pet', 'what is my usual', ' ']) expect(await search(query)).toEqual([]);
});

test('meaning finds what shares no word with the query, beside what does', async () => {
  const found = await (await indexHistory(history, petEmbedder()))('pet zanzibar');
  expect(found.slice(0, 2)).toEqual([expect.stringContaining('kibble'), expect.stringContaining('zanzibar')]);
});

test('a history is embedded once for each model, also by workers that start together', async () => {
  const [first, second, other] = [petEmbedder(), petEmbedder(), petEmbedder('test/other')];
  await Promise.all([first, second, other].map((embedder) => indexHistory(history, embedder)));
  expect(first.embed.mock.calls.length + second.embed.mock.calls.length).toBe(1);
  expect(other.embed).toHaveBeenCalledOnce();
  await indexHistory({ hash: 'h2', records: [...history.records, record('new')] }, other);
  expect(other.embed).toHaveBeenCalledTimes(2);
});

test.skipIf(canEmbedLocally())('without the local package, a key decides, and else keywords stand alone', async () => {
  expect(chooseEmbedder()).toBeUndefined();
  await expect(requireEmbedder('openai/text-embedding-3-small')).rejects.toThrow(/OPENAI_API_KEY/);
  await expect(requireEmbedder('transformers/a/b')).rejects.toThrow(/npm install @huggingface\/transformers/);
  vi.stubEnv('OPENAI_API_KEY', 'made-up-key');
  expect(chooseEmbedder()).toMatch(/^openai\//);
  vi.stubEnv('PERSONA2WEB_EMBEDDINGS', 'none');
  expect(chooseEmbedder('gemini/any')).toBeUndefined();
});
