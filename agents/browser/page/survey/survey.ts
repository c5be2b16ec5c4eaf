import { obstacleFinder } from './covering.ts';
import { finish } from './finish.ts';
import type { SurveyPart, SurveyRequest } from './parts.ts';
import { rememberAppearances, usePrefix } from './references.ts';
import { walk } from './walk.ts';

/** Sees what Playwright's tree cannot: listeners, clipping and what covers what. It changes nothing in the page. */
export function survey({ view, isWhole, framePrefix }: SurveyRequest): SurveyPart[] {
  usePrefix(framePrefix);
  const obstacleAt = obstacleFinder(view.covers);
  const [parts, found] = walk(view, isWhole, obstacleAt);
  finish(found, view, obstacleAt);
  rememberAppearances([...found.keys()].flatMap(({ ref }) => ref ?? []));
  return parts;
}
