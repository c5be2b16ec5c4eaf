import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { RunFolder } from '../../data/run/runFolder.ts';
import { readTranscript } from '../../data/run/transcript/read.ts';
import { image, text } from '../../models/model.ts';
import { copyWithoutFootage } from '../../reporters/merge/withoutFootage.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { labelBackend } from '../../review/label/backend.ts';
import { serveReview } from '../../review/server.ts';
import { filesHolding, filesUnder } from '../support/benchmark.ts';
import { scratch } from '../support/commands.ts';
import { JUDGE, makeTask, PIXEL } from '../support/runs.ts';
import { asking, openWriter, saying } from './support.ts';

const FRAME = Buffer.from(`a frame of the video ${randomBytes(8).toString('hex')}`);

async function runWithCalls() {
  const { writer, ...opened } = openWriter();
  writer.afterStep = 0;
  const parts = [text('Private prompt.'), image(FRAME), image(PIXEL)];
  await writer.wrap(saying('Private reply.'), 'agent').generate({ messages: [{ role: 'user', parts }] });
  writer.log(`Private log of ${FRAME.toString('base64')}`);
  writer.flush();
  return opened;
}

/** All the HTML that the report's folds open on. */
function shownIn(run: RunFolder) {
  const scripts = filesUnder(run.path('report')).filter((file) => file.endsWith('-transcript.js'));
  const encoded = scripts.map((file) => /"data":"(.*)"/.exec(fs.readFileSync(file, 'utf8'))![1]!);
  return encoded.flatMap((data) => JSON.parse(gunzipSync(Buffer.from(data, 'base64')).toString()).blocks).join('');
}
const picturesIn = (run: RunFolder) =>
  [...shownIn(run).matchAll(/<img src="(.*?)"/g)].map(([, address]) => fs.readFileSync(run.path(address!)));

test('a merge brings the calls and their pictures, and a second merge those of a later judging', async () => {
  const { run } = await runWithCalls();
  const out = new RunFolder(scratch());
  await writeReports([run], out.dir);
  expect(picturesIn(out)).toEqual([FRAME, PIXEL]);
  const judging = openWriter(run, { name: 'judge-1', judge: JUDGE }).writer.wrap(saying('Later.'), 'judge');
  for (const question of ['One?', 'Two?']) {
    await judging.generate(asking(question));
    await writeReports([run], out.dir);
  }
  expect(readTranscript(out.attempt('agent', makeTask(0)).dir).calls).toHaveLength(3);
});

test('a copy without footage keeps the words and the screenshots, and no frame or log', async () => {
  const { run } = await runWithCalls();
  const out = new RunFolder(scratch());
  copyWithoutFootage([run], out);
  await writeReports([out], out.dir);
  expect(shownIn(out)).toMatch(/Private reply.*Private prompt.*not in this folder/s);
  expect(shownIn(out)).not.toContain('Private log');
  expect(picturesIn(out)).toEqual([PIXEL]);
  for (const form of [FRAME.toString(), FRAME.toString('base64')]) {
    expect(await filesHolding(run.dir, form)).toHaveLength(1);
    expect(await filesHolding(out.dir, form)).toEqual([]);
  }
});

test('a damaged transcript is named in its episode, and the score stands', async () => {
  const { run, file } = await runWithCalls();
  fs.appendFileSync(file, '\n{"formatVersion":1}');
  expect((await writeReports([run], run.dir)).agents.agent).toMatchObject({ failed: 1 });
  expect(await filesHolding(run.path('report'), 'agent.jsonl is not a valid record')).toHaveLength(1);
});

test('the labelling page is sent nothing of a transcript, and its server refuses the files', async () => {
  const { run } = await runWithCalls();
  await writeReports([run], run.dir);
  const backend = labelBackend(run, { person: 'first', seed: '1' });
  const server = await serveReview(backend, 0);
  onTestFinished(() => server.close());
  const [{ key }] = backend.queue().entries as [{ key: string }];
  const get = (address: string) => fetch(server.url + address);
  expect(await (await get(`items/${key}`)).text()).not.toMatch(/Private|own-001|transcript/);
  expect((await get(`media/${key}/step-0`)).status).toBe(200);

  const files = filesUnder(run.dir).map((file) => path.relative(run.dir, file));
  const hidden = files.filter((name) => /^pictures|transcript/.test(name));
  expect(hidden).toHaveLength(4);
  for (const name of hidden) {
    const forms = [name, encodeURIComponent(name), path.basename(name), `transcript%2F${path.basename(name)}`];
    for (const address of forms.flatMap((form) => [form, `media/${key}/${form}`, `scripts/${form}`])) {
      expect((await get(address)).status, address).toBe(404);
    }
  }
});
