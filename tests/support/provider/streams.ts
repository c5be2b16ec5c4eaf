// Turns each API's whole reply into the events that it streams, in the order that its SDK's types describe.

const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

function chat({ choices: [choice], usage, ...rest }: any, body: any) {
  const asksForUsage = body.stream_options?.include_usage;
  const head = { ...rest, object: 'chat.completion.chunk', ...(asksForUsage && { usage: null }) };
  const chunk = (delta: object, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
  const { content, refusal, tool_calls = [] } = choice.message;
  return [
    chunk({ role: 'assistant', refusal }),
    ...halves(content ?? '').map((half) => chunk({ content: half })),
    ...tool_calls.flatMap(({ function: { name, arguments: json }, ...call }: any, index: number) => [
      chunk({ tool_calls: [{ index, ...call, function: { name, arguments: '' } }] }),
      ...halves(json).map((half) => chunk({ tool_calls: [{ index, function: { arguments: half } }] })),
    ]),
    chunk({}, choice.finish_reason),
    ...(asksForUsage ? [{ ...head, choices: [], usage }] : []),
    '[DONE]',
  ];
}

function responses(response: any) {
  const items = response.output.flatMap((item: any, output_index: number) => {
    const at = { item_id: item.id, output_index, content_index: 0 };
    const part = item.content?.[0];
    return [
      { type: 'response.output_item.added', output_index, item: part ? { ...item, content: [] } : item },
      ...(part ? [{ type: 'response.content_part.added', ...at, part: { ...part, text: '' } }] : []),
      ...(part?.text ? halves(part.text).map((delta) => ({ type: 'response.output_text.delta', ...at, delta })) : []),
      { type: 'response.output_item.done', output_index, item },
    ];
  });
  const created = { ...response, status: 'in_progress', output: [], usage: null, error: null };
  const events = [
    { type: 'response.created', response: created },
    ...items,
    { type: `response.${response.status}`, response },
  ];
  return events.map((event, sequence_number) => ({ ...event, sequence_number }));
}

function messages({ content, stop_reason, stop_details, usage, ...message }: any) {
  const blocks = content.flatMap(({ text, thinking, signature, input, ...block }: any, index: number) => {
    const deltas = [
      ...(text ? halves(text).map((half) => ({ type: 'text_delta', text: half })) : []),
      ...(thinking
        ? [
            { type: 'thinking_delta', thinking },
            { type: 'signature_delta', signature },
          ]
        : []),
      ...(input ? halves(JSON.stringify(input)).map((half) => ({ type: 'input_json_delta', partial_json: half })) : []),
    ];
    const empty = text ? { text: '' } : thinking ? { thinking: '', signature: '' } : { input: {} };
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  return [
    {
      type: 'message_start',
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    { type: 'ping' },
    ...blocks,
    {
      type: 'message_delta',
      delta: { stop_reason, stop_details },
      usage: { output_tokens: usage.output_tokens, input_tokens: null },
    },
    { type: 'message_stop' },
  ];
}

function gemini({ candidates: [{ content, finishReason }], usageMetadata, modelVersion }: any) {
  const parts = (content?.parts ?? []).flatMap((part: any) =>
    part.text ? halves(part.text).map((text) => ({ text })) : part,
  );
  const soFar = { promptTokenCount: usageMetadata.promptTokenCount };
  return [
    ...parts.map((part: any) => ({
      candidates: [{ content: { role: 'model', parts: [part] } }],
      usageMetadata: soFar,
      modelVersion,
    })),
    { candidates: [{ content: { role: 'model', parts: [{ text: '' }] }, finishReason }], usageMetadata, modelVersion },
  ];
}

const asText = (event: any, end: string) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}${end}`;

/** The text of each event, or nothing if the request asked for no stream. An error is a stream of one event. */
export function eventsOf(path: string, request: any, reply: any): string[] | undefined {
  const isGemini = path.endsWith(':streamGenerateContent');
  if (!isGemini && !request.stream) return undefined;
  const toEvents = isGemini
    ? gemini
    : path.endsWith('/messages')
      ? messages
      : path.endsWith('/responses')
        ? responses
        : chat;
  const events = reply.error && !reply.output ? [reply] : toEvents(reply, request);
  return events.map((event: any) => asText(event, isGemini ? '\r\n\r\n' : '\n\n'));
}
