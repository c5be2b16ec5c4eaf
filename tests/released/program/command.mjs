// A user's command agent. It sends each kind of report, and answers with all that it was told.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const read = async () => JSON.parse((await lines.next()).value);
const report = (line) => console.log(JSON.stringify(line));
const exchange = (line) => (report(line), read());

const task = await read();
const [tab] = (await (await fetch(`${task.cdpUrl}/json/list`)).json()).filter(({ type }) => type === 'page');
const replies = [
  await exchange({ type: 'step', action: 'look at the shop', thought: 'It is open.', url: tab.url }),
  await exchange({ type: 'step', action: 'look again' }),
  await exchange({ type: 'search_history', query: 'trail shoes', thought: 'Which size?' }),
];
const million = 1_000_000;
const cached = { cachedInputTokens: million, cacheWriteTokens: million };
report({ type: 'usage', model: 'acme/own-client', inputTokens: million, outputTokens: million });
report({ type: 'usage', model: 'acme/own-client', inputTokens: 2 * million, outputTokens: 0, ...cached });
const frames = task.video?.frames.map(({ path }) => existsSync(path));
report({ type: 'answer', text: JSON.stringify({ task, replies, frames }) });
