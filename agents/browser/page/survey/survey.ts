import { identifyElement } from '../identify.ts';
import { clipping } from './clipping.ts';
import { controls } from './controls.ts';
import { covering } from './covering.ts';
import { details } from './details.ts';
import { finish } from './finish.ts';
import { watchListeners } from './listeners.ts';
import { CONTROL_ROLES, type SurveyRequest } from './parts.ts';
import { spots } from './spots.ts';
import { textReader } from './text.ts';
import { walk } from './walk.ts';

const PIECES = {
  identifyElement,
  clipping,
  controls,
  covering,
  details,
  finish,
  spots,
  watchListeners,
  textReader,
  walk,
};

export interface Surveyor {
  /** The parts of this frame, as JSON, which crosses to Node many times faster than Playwright's own form. */
  survey(request: SurveyRequest): string;
  elementFor(ref: string): Element | undefined;
  /** Whether the element was offered as something to operate. */
  hasRef(element: Element): boolean;
}

/** Runs in the page, before its own scripts. Surveying reads the page and changes nothing in it. */
function surveyor(pieces: typeof PIECES, controlRoles: RegExp): Surveyor {
  const { stringify } = JSON;
  const listeningOf = pieces.watchListeners();
  const refs = new WeakMap<Element, string>();
  const elements = new Map<string, WeakRef<Element>>();
  let prefix: string | undefined;

  function refFor(element: Element): string {
    if (!refs.has(element)) {
      refs.set(element, `${prefix}x${elements.size + 1}`);
      elements.set(refs.get(element)!, new WeakRef(element));
    }
    return refs.get(element)!;
  }

  return {
    survey({ view, isWhole, framePrefix }) {
      prefix ??= framePrefix;
      const clips = pieces.clipping();
      const covers = pieces.covering(view.covers);
      const tools = {
        ...clips,
        ...covers,
        ...pieces.controls(listeningOf, controlRoles),
        ...pieces.textReader(clips, covers),
        ...pieces.details(pieces.identifyElement),
        spotOf: pieces.spots(covers, controlRoles),
        refFor,
      };
      const [parts, found] = pieces.walk(tools, view, isWhole);
      pieces.finish(tools, found, view);
      // Some old libraries give arrays a `toJSON` that would spoil them.
      return stringify(parts, function (this: Record<string, unknown>, key: string) {
        return this[key];
      });
    },
    hasRef: (element) => refs.has(element),
    elementFor(ref) {
      const element = elements.get(ref)?.deref();
      return element?.isConnected ? element : undefined;
    },
  };
}

/** An expression that makes a `Surveyor`. */
export function surveyorSource(): string {
  const pieces = Object.entries(PIECES).map(([name, piece]) => `${name}: ${String(piece)}`);
  return `(${String(surveyor)})({ ${pieces.join()} }, ${String(CONTROL_ROLES)})`;
}
