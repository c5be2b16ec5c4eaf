import { identifyElement } from '../identify.ts';
import { clipping } from './clipping.ts';
import { controls } from './controls.ts';
import { covering } from './covering.ts';
import { finish } from './finish.ts';
import { watchListeners } from './listeners.ts';
import { CONTROL_ROLES, type SurveyRequest, type SurveyPart } from './parts.ts';
import { spots } from './spots.ts';
import { walk } from './walk.ts';
import { randomBytes } from 'node:crypto';
import type { BrowserContext, ElementHandle, Frame, Page } from '@playwright/test';
import { ifAnswered, within } from '../../../../util/timeouts.ts';
import { hasDocument } from '../../playwrightInternals.ts';
import { isHung, runInEveryFrame } from '../../session/frames.ts';

const PIECES = { identifyElement, clipping, controls, covering, finish, spots, watchListeners, walk };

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
      const covers = pieces.covering(view.covers);
      const tools = {
        ...pieces.clipping(),
        ...covers,
        ...pieces.controls(listeningOf, controlRoles),
        identifyElement: pieces.identifyElement,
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

/** The name of the symbol under which each window keeps its `Surveyor`. */
export const SURVEYOR_KEY = `_${randomBytes(6).toString('hex')}`;
const SURVEYOR = `window[Symbol.for('${SURVEYOR_KEY}')]`;
const LOOKUP_MS = 5000;

/** Puts the survey into every frame, to see what Playwright's tree cannot: listeners, clipping and what covers what. */
export async function installSurvey(context: BrowserContext): Promise<void> {
  const pieces = Object.entries(PIECES).map(([name, piece]) => `${name}: ${String(piece)}`);
  const source = `(${String(surveyor)})({ ${pieces.join()} }, ${String(CONTROL_ROLES)})`;
  await runInEveryFrame(context, `void (${SURVEYOR} ??= ${source})`);
}

/** Gives undefined if the frame does not answer, or has broken what the survey needs. Throws if its page is left. */
export async function surveyFrame(frame: Frame, request: SurveyRequest, ms: number): Promise<SurveyPart[] | undefined> {
  const call = `try { ${SURVEYOR}.survey(${JSON.stringify(request)}) } catch {}`;
  const json = await within(ms, frame.evaluate<string | undefined>(call));
  return typeof json === 'string' ? JSON.parse(json) : undefined;
}

export async function surveyedElementIn(frame: Frame, ref: string): Promise<ElementHandle<Element> | undefined> {
  const handle = await ifAnswered(LOOKUP_MS, frame.evaluateHandle(`${SURVEYOR}.elementFor(${JSON.stringify(ref)})`));
  return (handle?.asElement() ?? undefined) as ElementHandle<Element> | undefined;
}

/** The element with a reference that the survey gave, which has an `x`, in whichever frame has it. */
export async function surveyedElement(page: Page, ref: string): Promise<ElementHandle<Element> | undefined> {
  if (!/^(f\d+)?x\d+$/.test(ref)) return undefined;
  for (const frame of page.frames().filter((one) => hasDocument(one) && !isHung(one))) {
    const element = await surveyedElementIn(frame, ref);
    if (element) return element;
  }
  return undefined;
}
