import { clipping } from './clipping.ts';
import { controls } from './controls.ts';
import { covering } from './covering.ts';
import { finish } from './finish.ts';
import type { SurveyPart, SurveyRequest } from './parts.ts';
import { rememberSights, usePrefix } from './references.ts';
import { spots } from './spots.ts';
import { walk } from './walk.ts';

/** Sees what Playwright's tree cannot: listeners, clipping and what covers what. It changes nothing in the page. */
export function survey({ view, isWhole, framePrefix }: SurveyRequest): SurveyPart[] {
  usePrefix(framePrefix);
  const tools = { ...clipping(), ...covering(view.covers), ...controls(), spotOf: spots() };
  const [parts, found] = walk(tools, view, isWhole);
  finish(tools, found, view);
  rememberSights([...found.keys()].flatMap(({ ref }) => ref ?? []));
  return parts;
}
