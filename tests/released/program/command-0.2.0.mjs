// A user's command agent. It sends each kind of report that version 0.2.0 added, and answers with what it was told.
import { createInterface } from 'node:readline';

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const read = async () => JSON.parse((await lines.next()).value);
const report = (line) => console.log(JSON.stringify(line));
const exchange = (line) => (report(line), read());

const { tools, video, hasHistory } = await read();
console.error('A line of my standard error.');
const input = { seconds: 1, x: 0, y: 0, width: 0.5, height: 0.5 };
const zoomed = await exchange({ type: 'tool', name: 'zoom', input, thought: 'What is on the label?' });
const refused = await exchange({ type: 'tool', name: 'watch', input: {} });
report({ type: 'wait', seconds: 1 });
report({ type: 'model_call' });
const calls = [
  await exchange({ type: 'model_error', message: 'Acme is busy.', status: 429, retryAfter: 0 }),
  await exchange({ type: 'model_reply', finishReason: null, error: { message: 'Acme is busy.', code: 503 } }),
  await exchange({ type: 'model_reply', finishReason: 'stop' }),
];
report({ type: 'answer', text: JSON.stringify({ tools, video, hasHistory, zoomed, refused, calls }) });
