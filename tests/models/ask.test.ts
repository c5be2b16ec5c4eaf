import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { z } from 'zod';
import { ask } from '../../models/ask.ts';
import { NO_USAGE, type ModelReply, type ModelRequest } from '../../models/model.ts';
import { saying } from './support.ts';

const schema = z.object({ ok: z.boolean(), why: z.string() });
const request = { ...saying('Well?'), schema };
const YES = '{"ok":true,"why":"a"}';
const NO = '{"ok":false,"why":"b"}';

/** Repeats its last reply. */
function modelSaying(...replies: [text: string, stop?: ModelReply['stop']][]) {
  const requests: ModelRequest[] = [];
  const generate = async (each: ModelRequest) => {
    const [text, stop = 'complete'] = replies[requests.push(each) - 1] ?? replies.at(-1)!;
    return { text, stop, usage: NO_USAGE, reportedModel: 'm' };
  };
  return { id: 'own/m', requests, generate };
}

it('finds the one object, whatever its strings hold and whatever wraps it', async () => {
  const wrappers = fc.constantFrom(['', ''], ['```json\n', '\n```'], ['I say "so}: ', ' Done {really}.']);
  const strings = fc.string({ unit: fc.constantFrom('{', '}', '"', '\\', '`', 'a', '\n') });
  const property = fc.asyncProperty(wrappers, strings, async ([before, after], why) => {
    const model = modelSaying([before + JSON.stringify({ ok: true, why }) + after]);
    expect(await ask(model, request)).toEqual({ ok: true, why });
  });
  await fc.assert(property, { seed: 1 });
});

it.each<[string, ModelReply['stop']?]>([
  [''],
  ['Yes.'],
  ['{"why":"a"}'],
  [`${YES} or ${NO}`],
  [YES, 'truncated'],
  [YES, 'refused'],
])('asks three times and then keeps the raw reply: %s %s', async (text, stop = 'complete') => {
  const model = modelSaying([text, stop]);
  await expect(ask(model, request)).rejects.toMatchObject({ name: 'UnreadableReplyError', rawReply: text });
  expect(model.requests).toHaveLength(3);
});

it('tells the model what was wrong, and gives a cut-off one more room', async () => {
  const model = modelSaying(['{"ok":"yes","why":"a"}'], ['{"ok', 'truncated'], [NO]);
  expect(await ask(model, { ...request, maxOutputTokens: 100 })).toEqual({ ok: false, why: 'b' });
  expect(JSON.stringify(model.requests[1]!.messages.at(-1))).toMatch(/expected boolean.*ok/);
  expect(model.requests.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([100, 100, 200]);
});

it("leaves prose to the caller's reader, and never shows it a cut-off reply", async () => {
  const readText = vi.fn((text: string) => (text === 'No.' ? { ok: false, why: text } : undefined));
  const model = modelSaying([`The page says ${YES}`], ['No.', 'truncated'], ['No.']);
  expect(await ask(model, request, { readText })).toEqual({ ok: false, why: 'No.' });
  expect(readText).toHaveBeenCalledTimes(2);
});
