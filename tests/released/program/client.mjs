// A user's MCP client, in plain HTTP. It answers with what it was told.
import { once } from 'node:events';
import { createInterface } from 'node:readline';

let id = 0;
async function request(method, params = {}) {
  const response = await fetch(process.env.EGO2WEB_MCP_URL, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params }),
  });
  // The reply is one line of JSON, alone or in a stream of events.
  return JSON.parse(/\{.*\}/.exec(await response.text())[0]).result;
}
const call = (name, input = {}) => request('tools/call', { name, arguments: input });
const pictures = ({ content }) => content.filter(({ type }) => type === 'image').length;

const task = JSON.parse((await once(createInterface({ input: process.stdin }), 'line'))[0]);
const clientInfo = { name: 'client', version: '1' };
const { serverInfo } = await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
const { tools } = await request('tools/list');
const seen = {
  task,
  server: serverInfo.name,
  tools: Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema])),
  pictures: [await call('video'), await call('observe'), await call('watch', { start: 1, end: 2 })].map(pictures),
  page: (await call('navigate', { url: process.env.SHOP_URL })).content.map(({ text }) => text).join(),
  isError: (await call('navigate')).isError,
};
await call('answer', { text: JSON.stringify(seen) });
process.exit();
