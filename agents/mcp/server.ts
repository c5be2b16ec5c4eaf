import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pathToFileURL } from 'node:url';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server, type ContentBlock, type Tool as McpTool } from '@modelcontextprotocol/server';
import type { Part } from '../../models/model.ts';
import type { ToolCall } from '../context/tool.ts';

export interface ToolReply {
  parts: Part[];
  isError?: boolean;
}

interface ServedTask {
  instructions: string;
  tools: McpTool[];
  call(call: ToolCall): Promise<ToolReply>;
}

function contentOf(part: Part): ContentBlock {
  if (part.type === 'text') return part;
  const { mimeType } = part;
  if (part.type === 'image') return { type: 'image', mimeType, data: part.data.toString('base64') };
  // MCP has no content type for video, so it travels as a file.
  const blob = readFileSync(part.path, 'base64');
  return { type: 'resource', resource: { uri: pathToFileURL(part.path).href, mimeType, blob } };
}

function mcpServer(task: ServedTask): Server {
  const server = new Server(
    { name: 'ego2web', version: '1' },
    { capabilities: { tools: {} }, instructions: task.instructions },
  );
  server.setRequestHandler('tools/list', () => ({ tools: task.tools }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const { parts, isError } = await task.call({ name: params.name, input: params.arguments ?? {} });
    return { content: parts.map(contentOf), isError };
  });
  return server;
}

/** Serves one task on loopback. The random path keeps other programs and web pages out. */
export async function serveTask(task: ServedTask): Promise<{ url: string; close(): Promise<void> }> {
  const route = `/${randomBytes(24).toString('hex')}/mcp`;
  const handler = createMcpHandler(() => mcpServer(task));
  const handle = toNodeHandler(handler);
  const http = createServer((request, response) => {
    if (request.url?.split('?')[0] === route) void handle(request, response);
    else response.writeHead(404).end();
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}${route}`,
    async close() {
      http.close().closeAllConnections();
      await handler.close();
    },
  };
}
