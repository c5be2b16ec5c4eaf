import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { loadPersonaDataset, PERSONA_SAMPLE_PATH } from '../../data/tasks/persona2web/dataset.ts';
import { readHistory } from '../../data/tasks/history.ts';
import { type Catalogue, readCatalogue } from '../../data/sample/catalogue.ts';
import { drawSample } from '../../data/sample/draw/sample.ts';
import { DOMAINS, type Goal } from '../../data/tasks/task.ts';
import { ego2web, readJson, scratch } from '../support/commands.ts';

const filesUnder = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) => statSync(path.join(dir, name)).isFile());

function targetsOf(goal: Goal, { sites }: Catalogue, siteName: string, category?: string) {
  return sites
    .find(({ name }) => name === siteName)!
    .entries.filter((entry) => !category || entry.category === category)
    .filter(({ id, facts }) => {
      if (goal.type === 'answer') return Object.values(facts).includes(goal.text);
      return goal.type === 'cart' ? goal.items.includes(id) : goal.path.endsWith(`/${id}`);
    });
}

describe('the sample', () => {
  test('ships as seed 1 draws it: 20 tasks over the five domains', () => {
    const { rows, catalogue } = drawSample(1);
    expect(readJson(SAMPLE_PATH, 'ego2web.json')).toEqual(rows);
    expect(readCatalogue(SAMPLE_PATH)).toEqual(catalogue);
    const dataset = loadDataset(SAMPLE_PATH);
    expect(dataset).toMatchObject({ isSample: true, size: 20 });
    expect(new Set(dataset.tasks.map(({ domain }) => domain))).toEqual(new Set(DOMAINS));
    for (const task of dataset.tasks) expect(statSync(videoOf(dataset, task)).size).toBeGreaterThan(0);
  });

  test('takes at most 3 MB, personas included', () => {
    const files = [SAMPLE_PATH, PERSONA_SAMPLE_PATH].flatMap((dir) => filesUnder(dir).map((f) => path.join(dir, f)));
    expect(files.reduce((bytes, file) => bytes + statSync(file).size, 0)).toBeLessThanOrEqual(3_000_000);
  });

  const samples = Array.from({ length: 100 }, (_, seed) => drawSample(seed));

  test('on any seed, a goal means the thing that the words point to, and the instruction never names it', () => {
    for (const { rows, clips, catalogue } of samples) {
      for (const { instruction, goal, sites, vid } of rows) {
        const { scene, theme } = clips.find((clip) => clip.vid === vid)!;
        const { things, picks } = scene;
        const order = picks.map(({ thing }) => thing);
        const meanings = {
          'pick up first': order[0],
          'pick up second': order[1],
          'pick up last': order[2],
          'right after': order[2],
          'never touch': things.find((thing) => !order.includes(thing)),
        };
        const meant = Object.entries(meanings).flatMap(([words, thing]) =>
          instruction.includes(words) ? [thing] : [],
        );
        const targets = targetsOf(goal, catalogue, sites[0]!, theme.category).map(({ thing }) => thing);
        expect(targets).toHaveLength(meant.length);
        expect(new Set(targets)).toEqual(new Set(meant));
        expect(new Set(things.map(({ colour }) => colour)).size).toBe(4);
        for (const { name, variant } of targets)
          expect(instruction).not.toMatch(new RegExp(`\\b(${name}|${variant})\\b`));
      }
    }
  });

  test('a target is as likely anywhere in its listing', () => {
    const places = samples.flatMap(({ rows, clips, catalogue }) =>
      rows.map(({ goal, sites, vid }) => {
        const { theme } = clips.find((clip) => clip.vid === vid)!;
        const target = targetsOf(goal, catalogue, sites[0]!, theme.category)[0]!;
        const entries = catalogue.sites.flatMap((site) => site.entries);
        const rivals = entries.filter(({ category }) => category === target.category);
        return Math.floor((rivals.indexOf(target) / rivals.length) * 4);
      }),
    );
    for (const quarter of [0, 1, 2, 3]) {
      expect(places.filter((place) => place === quarter).length / places.length).toBeCloseTo(0.25, 1);
    }
  });
});

describe('the persona sample', () => {
  const dataset = loadPersonaDataset(PERSONA_SAMPLE_PATH);
  const catalogue = readCatalogue(PERSONA_SAMPLE_PATH);

  test('ships as `ego2web sample --personas --seed 1` draws it', async () => {
    const out = scratch();
    expect((await ego2web(['sample', '--personas', '--seed', '1', '--out', out])).output).toContain('Wrote 36 tasks');
    const contents = (dir: string) => Object.fromEntries(filesUnder(dir).map((file) => [file, readJson(dir, file)]));
    expect(contents(out)).toEqual(contents(PERSONA_SAMPLE_PATH));
  });

  test('each level hides what it should, and no record spells the target out', () => {
    for (const task of dataset.tasks) {
      const { level, website, preferences } = task.persona!;
      const [target] = targetsOf(task.goal!, catalogue, website!);
      expect(preferences).toEqual([target!.thing.name, target!.thing.variant]);
      expect(task.instruction.includes(website!)).toBe(level === 0);
      for (const preference of preferences!) expect(task.instruction.includes(preference)).toBe(level < 2);
      const objects = readHistory(dataset.historyOf(task)!).records.map(({ object }) => object);
      for (const preference of preferences!) expect(objects.some((text) => text.includes(preference))).toBe(true);
      expect(objects.filter((text) => preferences!.every((preference) => text.includes(preference)))).toEqual([]);
    }
  });
});

describe('ego2web sample', () => {
  test('leaves a folder in use as it is', async () => {
    const out = scratch({ 'ego2web.json': 'mine' });
    const { code, output } = await ego2web(['sample', '--seed', '2', '--out', out]);
    expect([code, readFileSync(path.join(out, 'ego2web.json'), 'utf8')]).toEqual([1, 'mine']);
    expect(output).toContain('Give --out a new or empty folder');
  });

  test('refuses a seed that is not a whole number', async () => {
    const { code, output } = await ego2web(['sample', '--seed', '../x', '--out', 'out']);
    expect(code).toBe(1);
    expect(output).toContain('must be a whole number');
  });
});
