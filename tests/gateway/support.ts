import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { vi } from 'vitest';
import type { AgentContext } from '../../agents/agent.ts';
import { Deadline } from '../../agents/deadline.ts';
import { playEpisode } from '../../agents/episode.ts';
import { openLedger, readUsage, totalUsage } from '../../data/run/ledger.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { readTranscript } from '../../data/run/transcript/read.ts';
import { TranscriptWriter } from '../../data/run/transcript/writer.ts';
import { gatewayFor } from '../../fixtures/worker/gateway.ts';
import type { Gateway } from '../../models/gateway/addresses.ts';
import { Meter, type MeterOptions } from '../../models/meter.ts';
import { scratch } from '../support/commands.ts';
import { makeTask, PIXEL } from '../support/runs.ts';

export const [GPT, CLAUDE, GEMINI] = ['gpt-5.4', 'claude-sonnet-5-5', 'gemini-3.8-flash'];
const PICTURE = PIXEL.toString('base64');
const DATA_URL = `data:image/png;base64,${PICTURE}`;

export const geminiAt = ({ baseURL, apiKey }: Gateway['gemini']) =>
  new GoogleGenAI({ apiKey, vertexai: false, apiVersion: 'v1beta', httpOptions: { baseUrl: baseURL } });

async function textOf<T>(stream: AsyncIterable<T>, piece: (event: T) => string | null | undefined | false) {
  let text = '';
  for await (const event of stream) text += piece(event) || '';
  return text;
}

/** Each official SDK asks one question with a picture, streamed or not, and gives the reply's text. */
export const CLIENTS: Record<string, (gateway: Gateway, stream: boolean) => Promise<string | null | undefined>> = {
  async chat({ openai }, stream) {
    const { completions } = new OpenAI({ ...openai, maxRetries: 0 }).chat;
    const content = [
      { type: 'text' as const, text: 'What is it?' },
      { type: 'image_url' as const, image_url: { url: DATA_URL } },
    ];
    const body = {
      model: GPT,
      messages: [
        { role: 'system' as const, content: 'Be brief.' },
        { role: 'user' as const, content },
      ],
    };
    // This would throw at a chunk without choices, which such a client has not asked for.
    if (stream)
      return textOf(await completions.create({ ...body, stream }), ({ choices }) => choices[0]!.delta.content);
    return (await completions.create(body)).choices[0]!.message.content;
  },
  async responses({ openai }, stream) {
    const { responses } = new OpenAI({ ...openai, maxRetries: 0 });
    const content = [
      { type: 'input_text' as const, text: 'What is it?' },
      { type: 'input_image' as const, image_url: DATA_URL, detail: 'auto' as const },
    ];
    const body = { model: GPT, instructions: 'Be brief.', input: [{ role: 'user' as const, content }] };
    if (!stream) return (await responses.create(body)).output_text;
    return textOf(
      await responses.create({ ...body, stream }),
      (event) => event.type === 'response.output_text.delta' && event.delta,
    );
  },
  async messages({ anthropic }, stream) {
    const { messages } = new Anthropic({ ...anthropic, maxRetries: 0 });
    const source = { type: 'base64' as const, media_type: 'image/png' as const, data: PICTURE };
    const content = [
      { type: 'text' as const, text: 'What is it?' },
      { type: 'image' as const, source, cache_control: { type: 'ephemeral' as const } },
    ];
    const body = {
      model: CLAUDE,
      max_tokens: 500,
      system: 'Be brief.',
      messages: [{ role: 'user' as const, content }],
    };
    const message = await (stream ? messages.stream(body).finalMessage() : messages.create(body));
    return message.content.find((block) => block.type === 'text')?.text;
  },
  async gemini({ gemini }, stream) {
    const { models } = geminiAt(gemini);
    const contents = ['What is it?', { inlineData: { mimeType: 'image/png', data: PICTURE } }];
    const body = { model: GEMINI, contents, config: { systemInstruction: 'Be brief.' } };
    return stream
      ? textOf(await models.generateContentStream(body), ({ text }) => text)
      : (await models.generateContent(body)).text;
  },
};

export const WAYS = Object.keys(CLIENTS).flatMap((api) => [[api, false] as const, [api, true] as const]);

type Options = Partial<MeterOptions> & { model?: string; maxSeconds?: number };

/** Plays an agent with no browser, and with a real meter, clock, transcript and gateway. `ending` may be an error. */
export async function play(run: (gateway: Gateway, context: AgentContext) => Promise<unknown>, options: Options = {}) {
  const [folder, task, deadline] = [new RunFolder(scratch()), makeTask(0), new Deadline()];
  const attempt = folder.attempt('agent', task);
  const noteWait = vi.fn((milliseconds: number, past?: boolean) => deadline.noteWait(milliseconds, past));
  const meter = new Meter({ ledger: openLedger(folder.dir), onWait: noteWait, ...options });
  const transcript = new TranscriptWriter({ run: folder, attempt, task, name: 'agent' });
  const running: any = { meter, transcript, noteWait, options: { model: options.model && { id: options.model } } };
  const context: any = {
    signal: deadline.signal,
    reportUsage: (model: string, usage: any) => meter.record(model, 'agent', usage),
  };
  deadline.start(options.maxSeconds ?? 600);
  const agent = {
    name: 'own',
    run: async (given: AgentContext) => (await run(await given.gateway!(), given)) as string,
  };
  const ending = await playEpisode(agent, context, deadline, (calls) =>
    gatewayFor(running, calls, deadline.signal),
  ).catch((error) => error);
  const entries = readUsage([folder.dir]);
  return {
    ending,
    entries,
    usage: totalUsage(entries),
    calls: readTranscript(attempt.dir).calls,
    dir: folder.dir,
    signal: deadline.signal,
  };
}
