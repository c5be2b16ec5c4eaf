import { describe, expect, test, vi } from 'vitest';
import { openEmbedder } from '../../agents/context/history/embedder.ts';
import { indexHistory } from '../../agents/context/history/search.ts';
import { spellsOut } from '../../data/authoring/personas/year.ts';
import { canEmbedLocally, DEFAULT_LOCAL_EMBEDDER } from '../../models/localEmbeddings.ts';
import { probeHistory, PROBES } from '../persona/probes.ts';
import { scratch, userProject } from '../support/commands.ts';
import { startProxy } from '../support/proxy.ts';

const history = probeHistory();

async function measure(search: (query: string) => Promise<string[]>) {
  const found = [];
  for (const { query, evidence } of PROBES) {
    const lines = await search(query);
    found.push(evidence.filter(({ object }) => lines.some((line) => line.includes(object))).length);
  }
  return {
    recall: found.reduce((total, count) => total + count) / (3 * PROBES.length),
    probesWithAnyEvidence: found.filter(Boolean).length,
  };
}

test('no preference of a probe appears word for word in the history', () => {
  expect(history.records).toHaveLength(2000);
  for (const { preference, evidence } of PROBES) {
    const preferences = [{ name: '', value: preference }];
    expect(evidence).toHaveLength(3);
    expect(history.records.filter(({ object }) => spellsOut(object, { preferences }))).toEqual([]);
  }
});

describe.skipIf(!canEmbedLocally())('with a real embedding model (needs @huggingface/transformers)', () => {
  const cache = scratch();

  test('search by meaning recalls far more implied preferences than keywords alone', async () => {
    vi.stubEnv('EGO2WEB_CACHE', cache);
    const keywords = await measure(await indexHistory(history));
    const search = await indexHistory(history, openEmbedder(DEFAULT_LOCAL_EMBEDDER));
    const both = await measure(search);
    console.table({ 'keywords only': keywords, 'meaning and keywords': both });
    expect(both.recall).toBeGreaterThan(keywords.recall + 0.25);
  });

  test("the model's download goes through the proxy, whose refusal is named", async () => {
    const proxy = await startProxy();
    const env = { EGO2WEB_CACHE: scratch(), PERSONA2WEB_EMBEDDINGS: 'auto', HTTPS_PROXY: proxy.url };
    const { output } = await userProject().test(['--project=persona-offline', '--grep', '#Sample_One_C1 '], env);
    expect(output).toMatch(/The proxy \S+ in HTTPS_PROXY refused to reach huggingface\.co \(HTTP 403\)/);
  });

  test('a run with no key uses the stored model, and says so', async () => {
    const project = userProject();
    const env = { EGO2WEB_CACHE: cache, PERSONA2WEB_EMBEDDINGS: 'auto' };
    const { output } = await project.test(['--project=persona-offline', '--grep', '#Sample_One_C1 '], env);
    expect(project.summary().complete, output).toBe(true);
    expect(project.summary().agents['persona-offline'].persona.methods).toEqual([
      `meaning (${DEFAULT_LOCAL_EMBEDDER}) and keywords`,
    ]);
  });
});
