export const KEY_POINTS = ['Use the shop.', 'Open the item from the video.'];

interface Call {
  /** The JSON schema that was asked for. */
  schema?: any;
}

/** Which stage of a built-in judge made a call, if any did. */
export function stageOf({ schema }: Call) {
  const fields = Object.keys(schema?.properties ?? {});
  if (fields.includes('verdict') && fields.includes('failureType')) return 'verdict';
  if (fields.includes('summary') && fields.includes('score')) return 'relevance';
  return fields.length === 1
    ? ({ keyPoints: 'key points', failureType: 'failure type' } as const)[fields[0]!]
    : undefined;
}

/** A well-formed reply to any call of a built-in judge, and undefined to any other. A failure misses its last key point. */
export function judgeReply(call: Call, { pass = true } = {}): { json: any } | undefined {
  switch (stageOf(call)) {
    case 'key points':
      return { json: { keyPoints: KEY_POINTS } };
    case 'relevance':
      return { json: { summary: 'A page of the shop.', score: 4 } };
    case 'failure type':
      return { json: { failureType: 'cross-modal retrieval' } };
    case 'verdict': {
      // Anthropic's schemas give a list's length in its description, so it is read as text.
      const length = Number(/maxItems\D+(\d+)/.exec(JSON.stringify(call.schema))?.[1] ?? 0);
      const keyPoints = Array.from({ length }, (_, index) =>
        pass || index < length - 1
          ? { reason: 'Step 1 shows it.', met: true }
          : { reason: 'It is another colour.', met: false },
      );
      const conclusion = pass
        ? { reasoning: 'The right item is open.', verdict: 'success', failureType: null }
        : { reasoning: 'A look-alike is open.', verdict: 'failure', failureType: 'coarse matching' };
      return { json: length > 0 ? { keyPoints, ...conclusion } : conclusion };
    }
    default:
      return undefined;
  }
}
