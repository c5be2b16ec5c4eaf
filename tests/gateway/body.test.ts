import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortBody } from '../../models/gateway/body.ts';
import { eventsIn } from '../../models/gateway/streams.ts';

test('cutting encoded files short changes nothing else that we read of a request', () => {
  const long = fc.tuple(fc.string(), fc.constantFrom('QUJD', '12,', '\\', '"', 'é', 'a b'), fc.string());
  const text = long.map(([start, middle, end]) => start + middle.repeat(2500) + end);
  const value = fc.oneof(
    text,
    fc.jsonValue(),
    fc.constantFrom(1, 12, 123).map((each) => Array(3000).fill(each)),
  );
  const check = (before: unknown, after: unknown) => {
    const bytes = Buffer.from(JSON.stringify({ before, model: 'gpt', after, stream: true }));
    expect(shortBody(bytes)).toMatchObject({ model: 'gpt', stream: true });
  };
  fc.assert(fc.property(value, value, check), { seed: 1, numRuns: 500 });
  expect(shortBody(Buffer.from(JSON.stringify({ data: 'QUJD'.repeat(9000) }))).data).toHaveLength(200);
});

test('a stream gives the same text and events wherever its chunks end', async () => {
  const whole = ': ping\n\nevent: a\ndata: {"a":"für €"}\n\ndata:{"b":\r\ndata: 2}\r\n\r\ndata: [DONE]\n\n';
  const bytes = Buffer.from(whole);
  const check = async (cuts: number[]) => {
    const ends = [0, ...cuts.toSorted((a, b) => a - b), bytes.length];
    const chunks = ends.slice(1).map((end, index) => bytes.subarray(ends[index], end));
    const events = [];
    for await (const some of eventsIn((ReadableStream as any).from(chunks))) events.push(...some);
    expect(events.map(({ text }) => text).join('')).toBe(whole);
    expect(events.flatMap(({ data }) => data ?? [])).toEqual([{ a: 'für €' }, { b: 2 }]);
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.nat(bytes.length)), check), { seed: 1 });
});
