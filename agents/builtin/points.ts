import type { Observation, Point } from '../browser/actions.ts';
import { pointOn, screenOf, type Size, THOUSANDTHS } from '../computer/screen.ts';

/** The families that are trained to point in thousandths. Others, such as GPT, Claude and Qwen2.5-VL, use pixels. */
const POINTS_IN_THOUSANDTHS = /gemini|gemma|qwen-?(3|2-vl)|glm|internvl/i;
/** No provider shrinks an ordinary image of this size: the short side is OpenAI's limit, and the area is under Anthropic's. */
const UNSHRUNK = { long: 1440, short: 768 };
const POINT_IN_HINT = /(?<=\[hint=[^\]]*at )(\d+)(,)(\d+)(?=\])/;
const POINT_OUTSIDE_QUOTES = /"(?:[^"\\]|\\.)*"|(?<=\()(\d+)(, )(\d+)(?=\))/g;
const NUMBER = String.raw`-?\d+(?:\.\d+)?`;

/** The screen as one model sees it and points at it. */
export interface View {
  screenshot?: Buffer;
  /** What the model's coordinates span. */
  grid: Size;
  viewport: Size;
}

export async function viewFor(modelId: string, observation: Observation): Promise<View> {
  const { screenshot, viewport } = observation;
  if (POINTS_IN_THOUSANDTHS.test(modelId)) return { screenshot, grid: THOUSANDTHS, viewport };
  const { long, short } = UNSHRUNK;
  const largest = viewport.width >= viewport.height ? { width: long, height: short } : { width: short, height: long };
  const { jpeg, size } = await screenOf(observation, largest);
  return { screenshot: screenshot && jpeg, grid: size, viewport };
}

export function describePoints({ grid }: View): string {
  const unit = grid === THOUSANDTHS ? 'thousandths' : 'pixels';
  return `A point is x,y in ${unit} of the screenshot, from 0,0 at its top left to ${grid.width},${grid.height} at its bottom right.`;
}

/** Reads `120,340` in any brackets, and also `y=340, x=120`. Gives none if a number is left over. */
function coordinatesIn(text: string): Point[] {
  const named = (axis: string): number[] =>
    [...text.matchAll(new RegExp(`(?<![a-z])${axis}\\d?"?\\s*[:=]\\s*"?(${NUMBER})`, 'gi'))].map(([, value]) =>
      Number(value),
    );
  const numbers = (text.match(new RegExp(`(?<![a-z\\d])${NUMBER}`, 'gi')) ?? []).map(Number);
  const isNamed = named('y').length > 0;
  const [xs, ys] = isNamed ? [named('x'), named('y')] : [0, 1].map((odd) => numbers.filter((_, at) => at % 2 === odd));
  return xs!.length === ys!.length ? xs!.map((x, at) => ({ x, y: ys![at]! })) : [];
}

/** The points in a move's text, on the page. */
export function pointsIn(text: string, { grid, viewport }: View): Point[] {
  return coordinatesIn(text).map((point) => pointOn({ size: grid, viewport }, point));
}

export function isOnGrid(text: string, { grid }: View): boolean {
  return coordinatesIn(text).every(({ x, y }) => x >= 0 && y >= 0 && x <= grid.width && y <= grid.height);
}

/** The browser writes points in the page's pixels, which the model would take for its own. A page's text is left alone. */
export function inModelPoints(words: string, { grid, viewport }: View): string {
  const onGrid = (pixels: string, side: keyof Size): number =>
    Math.round((Number(pixels) * grid[side]) / viewport[side]);
  const convert = (found: string, x?: string, comma?: string, y?: string): string =>
    x && y ? `${onGrid(x, 'width')}${comma}${onGrid(y, 'height')}` : found;
  return words
    .split('\n')
    .map((line) => line.replace(/^ *- /.test(line) ? POINT_IN_HINT : POINT_OUTSIDE_QUOTES, convert))
    .join('\n');
}
