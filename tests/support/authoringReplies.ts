/** What a model might write for any video of a second or more. The first two pass screening; the last gives its cue away. */
export const WRITTEN_TASKS = [
  {
    target: 'Horizon organic milk',
    cues: [
      { what: 'brand of the carton', value: 'Horizon' },
      { what: 'colour of the carton', value: 'red' },
    ],
    spans: ['00:00-00:01'],
    domain: 'E-Commerce',
    site: 'Walmart',
    instruction: 'On Walmart, find the drink that stands on the counter in the video and report its price.',
    whyVideo: 'Only the video shows the brand.',
    difficulty: 'easy',
  },
  {
    target: 'zucchini',
    cues: [
      { what: 'colour of the vegetable', value: 'dark green' },
      { what: 'shape of the vegetable', value: 'long cylinder' },
    ],
    spans: ['00:00-00:01'],
    domain: 'Knowledge Lookup',
    site: 'Wikipedia',
    instruction: 'On Wikipedia, open the article for the vegetable that I slice and report its scientific name.',
    whyVideo: 'Any vegetable can be sliced.',
    difficulty: 'medium',
  },
  {
    target: 'bamboo cutting board',
    cues: [
      { what: 'material of the board', value: 'bamboo' },
      { what: 'shape of the board', value: 'rectangular' },
    ],
    spans: ['00:00-00:01'],
    domain: 'Media Retrieval',
    site: 'YouTube',
    instruction: 'On YouTube, open a tutorial on oiling the bamboo board that I use.',
    whyVideo: 'The board is seen only in the video.',
    difficulty: 'easy',
  },
];

const CAPTION = {
  scene: 'I slice a zucchini beside a carton of milk.',
  objects: [
    { name: 'milk carton', colour: 'red', shape: null, brand: 'Horizon', text: null, state: 'open', interaction: null },
  ],
};

/**
 * Answers the calls of `ego2web generate`, and gives undefined for any other.
 * Every video gets the same three tasks, so those of later videos are folded as duplicates.
 */
export function authoringReply(
  { properties, text }: { properties: string[]; text: string },
  tasks: unknown[] = WRITTEN_TASKS,
) {
  if (properties.includes('scene')) return { json: CAPTION };
  if (properties.includes('captions')) {
    const starts = /"startSecond" ([\d, ]+)/.exec(text)![1]!.split(',');
    return { json: { captions: starts.map((start) => ({ startSecond: Number(start), ...CAPTION })) } };
  }
  if (properties.includes('unsuitable')) return { json: { unsuitable: null, tasks } };
  if (properties.includes('guess')) return { json: { guess: 'a mug of coffee' } };
  if (properties.includes('sameThing')) return { json: { sameThing: false } };
  if (properties.includes('confirmed')) return { json: { seen: 'Both points are visible.', confirmed: true } };
  return undefined;
}
