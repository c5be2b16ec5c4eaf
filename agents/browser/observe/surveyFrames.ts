import { randomBytes } from 'node:crypto';
import type { BrowserContext, ElementHandle, Frame, Page } from '@playwright/test';
import { ifAnswered, within } from '../../../util/timeouts.ts';
import type { SurveyPart, SurveyRequest } from '../page/survey/parts.ts';
import { surveyorSource } from '../page/survey/survey.ts';
import { hasDocument } from '../playwrightInternals.ts';
import { isHung, runInEveryFrame } from '../session/frames.ts';

/** The name of the symbol under which each window keeps its `Surveyor`. */
export const SURVEYOR_KEY = `_${randomBytes(6).toString('hex')}`;
const SURVEYOR = `window[Symbol.for('${SURVEYOR_KEY}')]`;
const LOOKUP_MS = 5000;

/** Puts the survey into every frame, to see what Playwright's tree cannot: listeners, clipping and what covers what. */
export async function installSurvey(context: BrowserContext): Promise<void> {
  await runInEveryFrame(context, `void (${SURVEYOR} ??= ${surveyorSource()})`);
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
