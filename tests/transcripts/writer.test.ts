import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { imageSize } from 'image-size';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { MASK, Passwords } from '../../agents/browser/guards/passwords.ts';
import { packedCallSchema, type Call } from '../../data/run/transcript/format.ts';
import { Packer, unpackCalls } from '../../data/run/transcript/packing.ts';
import { pathOf, readTranscript } from '../../data/run/transcript/read.ts';
import { hashOf } from '../../util/names.ts';
import { toJpeg } from '../../data/video/rescale.ts';
import { ask } from '../../models/ask.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { image, text, type Message } from '../../models/model.ts';
import { createModel } from '../../models/providers.ts';
import { CallViews } from '../../reporters/html/transcript/calls.ts';
import { filesHolding, filesUnder } from '../support/benchmark.ts';
import { scratch } from '../support/commands.ts';
import { startProvider, type Reply } from '../support/provider/index.ts';
import { PIXEL } from '../support/runs.ts';
import { asking, openWriter, picturesOf, piecesOf, saying, textsOf } from './support.ts';

test('any calls are read back as they were, however their texts and messages overlap', () => {
  const words = fc
    .array(fc.constantFrom('a'.repeat(70), '😀', '😁', '\n"', 'b'.repeat(120)), { maxLength: 5 })
    .map((parts) => ({ type: 'text' as const, text: parts.join('') }));
  const message = fc.record({ role: fc.constantFrom('user', 'assistant'), pieces: fc.array(words, { maxLength: 2 }) });
  const facts = { purpose: 'agent', model: 'm', startedAt: 'now', durationMs: 1, options: {}, schema: [], tools: [] };
  const call = fc
    .record({ messages: fc.array(message, { maxLength: 4 }), reply: fc.array(words, { maxLength: 1 }) })
    .map((each): Call => ({ ...facts, ...each }));
  fc.assert(
    fc.property(fc.array(call), (calls) => {
      const packer = new Packer();
      const lines = calls.map((each) => JSON.stringify(packer.pack(each, (same) => same)));
      expect(lines.join()).not.toContain('\\ud');
      expect(unpackCalls(lines.map((line) => packedCallSchema.parse(JSON.parse(line))))).toEqual(calls);
    }),
  );
});

test('a growing conversation and a growing text each take their last size, not the sum of all', async () => {
  const { writer, file, attempt } = openWriter();
  const model = writer.wrap(saying('ok'), 'agent');
  const messages: Message[] = [];
  let notes = '';
  for (let turn = 0; turn < 40; turn++) {
    messages.push({ role: 'user', parts: [text(hashOf(turn).repeat(200))] });
    notes += hashOf([turn]).repeat(200);
    await model.generate({ system: 'Rules. '.repeat(500), messages: [...messages, ...asking(notes).messages] });
  }
  expect(fs.statSync(file).size).toBeLessThan(1.15 * 2 * notes.length);
  const { calls } = readTranscript(attempt.dir);
  expect(calls.map((call) => call.messages.length)).toEqual(calls.map((_, turn) => turn + 3));
  expect(textsOf(piecesOf(calls[39]!)).at(-1)).toBe(notes);
});

test('failed tries, a malformed reply and a failed call are kept, and the key that they quote is not', async () => {
  const key = 'marker-key-5d1e77c0a9b3';
  const replies: Reply[] = [
    { error: { status: 500, message: `Overloaded for ${key}.` } },
    { text: '{"colour": ' },
    { json: { colour: 'red' } },
    { error: { status: 400, message: 'No such thing.' } },
  ];
  const provider = await startProvider({ keys: [key], reply: () => replies.shift() });
  onTestFinished(() => provider.close().finally(vi.unstubAllEnvs));
  for (const [name, value] of Object.entries(provider.envFor.anthropic)) vi.stubEnv(name, value);
  const { writer, attempt, run } = openWriter();
  const model = writer.wrap(createModel(DEFAULT_MODELS.anthropic), 'agent');
  await ask(model, { ...asking(`Use ${key}.`), schema: z.object({ colour: z.string() }), effort: 'low' });
  await expect(model.generate(asking('Again.'))).rejects.toThrow('No such thing.');
  await writer.wrap(saying('', { native: [{ input: { uri: key, id: key } }] }), 'agent').generate(asking('Own.'));

  const [malformed, mended, failed] = readTranscript(attempt.dir).calls;
  expect(malformed).toMatchObject({ failedTries: [expect.stringContaining('Overloaded')], options: { effort: 'low' } });
  expect(textsOf(malformed!.reply)).toEqual(['{"colour": ']);
  expect(malformed!.schema).toEqual([{ type: 'json', text: expect.stringContaining('colour') }]);
  expect(textsOf(piecesOf(mended!)).at(-1)).toContain('could not be used');
  expect(mended!.outcome).toMatchObject({ usage: provider.calls[2]!.usage, usd: expect.any(Number) });
  expect(failed).toMatchObject({ error: expect.stringContaining('No such thing.'), reply: [] });
  expect(await filesHolding(run.dir, key)).toEqual([]);
});

test('a password leaves the files the moment that it is typed, in every spelling, also key by key', async () => {
  const password = 'qu"okka/é-77x';
  const { writer, attempt, run } = openWriter();
  const passwords = new Passwords((scrub) => writer.maskPasswords(scrub));
  const call = JSON.stringify({ text: password });
  const reply = saying(call.replace('é', '\\u00e9').replace('/', '\\/'), { native: [{ arguments: call }] });
  const common = 'The same start. '.repeat(10);
  await writer.wrap(reply, 'agent').generate(asking(`${common}${password.slice(0, 2)} is a word.`));
  await writer.wrap(reply, 'agent').generate(asking(`${common}${password} is the password.`));
  writer.log(`typing ${password}\n`);
  writer.flush();
  expect(await filesHolding(run.dir, 'okka')).toHaveLength(2);

  for (let length = 1; length <= password.length; length++) passwords.update('field', password.slice(0, length));
  for (const part of ['okka', '77x']) expect(await filesHolding(run.dir, part)).toEqual([]);
  await writer.wrap(reply, 'agent').generate(asking(password));
  const { calls, log } = readTranscript(attempt.dir);
  expect(calls.flatMap((each) => textsOf(piecesOf(each)))).toEqual([
    `${common}qu is a word.`,
    `${common}${MASK} is the password.`,
    MASK,
  ]);
  expect(log).toBe(`typing ${MASK}\n`);
});

test("a picture is stored once, also from inside each provider's own items, and not at all if the folder has it", async () => {
  const large = await toJpeg(['-f', 'lavfi', '-i', 'testsrc2=s=1280x720']);
  const small = await toJpeg(['-f', 'lavfi', '-i', 'testsrc2=s=64x64']);
  const data = small.toString('base64');
  const native = [
    { type: 'image', source: { type: 'base64', media_type: 'image/jpeg', data } },
    { inlineData: { mimeType: 'image/jpeg', data }, thoughtSignature: data },
    { output: { image_url: `data:image/jpeg;base64,${data}` } },
  ];
  const { writer, attempt, run } = openWriter();
  const messages: Message[] = [{ role: 'user', native, parts: [PIXEL, large].map(image) }];
  for (const _ of [1, 2]) await writer.wrap(saying('ok'), 'agent').generate({ messages });
  writer.flush();

  const transcript = readTranscript(attempt.dir);
  const pictures = picturesOf(transcript.calls[1]!);
  const stored = pictures.map((picture) => fs.readFileSync(pathOf(run, transcript, picture)!));
  expect(stored.slice(0, 4)).toEqual([small, small, small, PIXEL]);
  expect(pictures[3]!.file).toMatch(/^step-/);
  expect(pictures[4]).toMatchObject({ hash: hashOf(large), width: 1280, reduced: true });
  expect(imageSize(stored[4]!)).toMatchObject({ width: 640, height: 360 });
  expect(filesUnder(run.path('pictures'))).toHaveLength(2);
  expect(await filesHolding(run.dir, data.slice(0, 60))).toEqual([]);
});

test('a log keeps its start and its end, and no half of a line', async () => {
  const { writer, attempt } = openWriter();
  for (let line = 0; line < 50_000; line++) writer.log(`\u001b[31mline ${line} ends\u001b[0m\n`);
  writer.flush();
  const lines = readTranscript(attempt.dir).log!.trimEnd().split('\n');
  expect([lines[0], lines.at(-1)]).toEqual(['line 0 ends', 'line 49999 ends']);
  expect(lines.filter((line) => !/^line \d+ ends$/.test(line))).toEqual([expect.stringMatching(/characters left out/)]);
  expect(lines.join('\n').length).toBeLessThan(60_100);
});

test('a transcript that cannot be written costs no reply, and is made whole once it can be', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { writer, attempt, file } = openWriter();
  const model = writer.wrap(saying('paid', { usage: 'junk' as never }), 'agent');
  fs.writeFileSync(path.dirname(file), '');
  expect(await model.generate(asking('First.'))).toMatchObject({ text: 'paid' });
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('transcript of task 0 is not whole'));
  fs.rmSync(path.dirname(file));
  await model.generate(asking('Second.'));
  fs.appendFileSync(file, '\n{"formatVersion":1,"purpose":"ag');
  expect(readTranscript(attempt.dir).calls.flatMap((call) => textsOf(piecesOf(call)))).toEqual(['First.', 'Second.']);
});

test('version 1 of the format opens, and a later one asks for an upgrade', () => {
  const line =
    '{"formatVersion":1,"purpose":"agent","model":"a/b","afterStep":0,"startedAt":"2026-01-01T00:00:00.000Z","durationMs":5,' +
    '"options":{},"outcome":{"stop":"complete"},"lastMessage":1,"schema":[],"tools":[],"reply":[1],"newPieces":[' +
    '{"id":0,"type":"text","text":"Go left."},{"id":1,"type":"text","startsAs":{"piece":0,"length":3},"text":"right."},' +
    '{"id":2,"type":"picture","hash":"ab","file":"step-000.jpg"}],"newMessages":[' +
    '{"id":0,"role":"system","pieces":[0]},{"id":1,"follows":0,"role":"user","pieces":[2]}]}';
  const read = (json: string) => readTranscript(scratch({ 'transcript/agent.jsonl': json }));
  expect(read(line).calls).toMatchObject([
    {
      messages: [{ pieces: [{ text: 'Go left.' }] }, { pieces: [{ file: 'step-000.jpg' }] }],
      reply: [{ text: 'Go right.' }],
    },
  ]);
  expect(() => read(line.replace(':1,', ':2,'))).toThrow('Upgrade');
  expect(() => read(line.replace('"file":"step-000.jpg"', '"runFile":"pictures/../../x.jpg"'))).toThrow('not a valid');
});

test('a reply that fails validation is marked with the reason, also the last one', async () => {
  const { writer, attempt } = openWriter();
  const schema = z.object({ count: z.number() });
  await expect(ask(writer.wrap(saying('{"count":"two"}'), 'agent'), { ...asking('Count.'), schema })).rejects.toThrow(
    '3 tries',
  );
  await ask(writer.wrap(saying('{"count":2}'), 'agent'), { ...asking('Count.'), schema });
  const { calls } = readTranscript(attempt.dir);
  expect(calls.map(({ problem }) => problem)).toEqual([
    ...Array(3).fill(expect.stringContaining('expected number')),
    undefined,
  ]);
  const shown = new CallViews(() => undefined).of(calls.slice(2, 3)).join('');
  expect(shown).toMatch(/not used[^]*Came back[^]*could not be used[^]*expected number[^]*Sent/);
});
