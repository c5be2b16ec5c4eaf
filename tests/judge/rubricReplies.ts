import { makeTask } from '../support/runs.ts';

export const task = { ...makeTask(0), instruction: 'On Shop, find the mug that I hold and report its price.' };
export const CRITERIA = [
  { quote: 'the mug that I hold', criterion: 'The mug from the video is open.' },
  { quote: 'report its price', criterion: 'Its price is reported.' },
];
export const SEEN = { seen: 'The red mug.', screenshot: 15, quote: null, met: true };
export const QUOTED = { seen: 'The price stands there.', screenshot: null, quote: 'price: $12', met: true };
export const grading = (criteria: object[], more = {}) => ({
  criteria,
  firstFaultyStep: null,
  failureType: null,
  impossible: null,
  ...more,
});

export function stage({ schema }: { schema?: any }) {
  const fields = Object.keys(schema.properties);
  return fields.includes('impossible') ? 'grade' : fields[0];
}

export const replyTo = (call: { schema?: any }, graded: object, criteria = CRITERIA) => ({
  json: {
    criteria: { criteria },
    events: { events: 'A mug is lifted.', meant: 'A red mug.', lookAlikes: 'A blue one.', unclear: null },
    steps: { steps: [3, 99, 7] },
    grade: graded,
  }[stage(call)!],
});
