import type { Action, Observation } from '../actions.ts';
import { LATE, untilAborted, within } from '../../../util/timeouts.ts';
import { describeAction, UNTRIED } from '../record/describe.ts';
import { LONGEST_WAIT_SECONDS, perform } from './perform.ts';
import type { StepOutcome, Recorder } from '../record/recorder.ts';
import type { BrowserSession } from '../session/session.ts';
import { settle } from '../session/settle.ts';
import type { RecordedInput } from '../session/inputMonitor.ts';
import { reasonOf } from '../record/words.ts';

const OPENS_TABS = new Set<Action['type']>([
  'click',
  'type',
  'select',
  'press',
  'keyDown',
  'keyUp',
  'mouseDown',
  'mouseUp',
]);

const inOrder = (actions: string[]): string => actions.join(', then ') || 'look at the page';

/** Takes one step. A batch stops at its first failure. */
export async function act(
  session: BrowserSession,
  recorder: Recorder,
  actions: Action[],
  thought?: string,
): Promise<Observation> {
  const { tabs, inputMonitor, notices, passwords, signal } = session;
  const entries = [...recorder.entries, ...tabs.current.lastRead];
  const tried: { action: Action; inputs: RecordedInput[] }[] = [];
  let completed = 0;
  const describeTried = ({ action, inputs }: (typeof tried)[number], index: number): string =>
    describeAction(action, entries, { inputs, hasFailed: index >= completed, scrub: passwords.scrub });
  const outcome: StepOutcome = { thought, describe: () => inOrder(tried.map(describeTried)) };
  const intent = actions.map((action) => describeAction(action, entries, { ...UNTRIED, scrub: passwords.scrub }));
  return recorder.take(inOrder(intent), async () => {
    notices.refusal = undefined;
    const wasFollowing = tabs.followsNewTabs;
    try {
      await tabs.leaveClosedTab();
      for (const action of actions) {
        const inputs: RecordedInput[] = (inputMonitor.inputs = []);
        tried.push({ action, inputs });
        tabs.followsNewTabs ||= OPENS_TABS.has(action.type);
        Object.assign(outcome, await untilAborted(signal, tryAction(session, action)));
        if (!outcome.error && tried.length < actions.length) {
          await settle(session);
          outcome.error = await inputMonitor.checkEffects(session.pageTimeoutMs);
        }
        if (outcome.error || notices.refusal) break;
        completed++;
      }
      const observation = await recorder.recordAndObserve(outcome);
      // A guard's refusal, or the finding that it had no effect, can arrive after the action has returned.
      return { ...observation, completed: observation.error ? Math.max(0, tried.length - 1) : completed };
    } finally {
      tabs.followsNewTabs = wasFollowing;
    }
  });
}

async function tryAction(session: BrowserSession, action: Action): Promise<{ result?: string; error?: string }> {
  const { page } = session.tabs.current;
  try {
    const result = await within(timeoutFor(session, action), perform(session, action));
    if (result === LATE) return { error: 'The page did not respond.' };
    return typeof result === 'string' ? { result } : {};
  } catch (error) {
    // A button that closes its own tab has worked.
    return page.isClosed() && OPENS_TABS.has(action.type) ? {} : { error: reasonOf(error) };
  }
}

/** Mouse and keyboard calls have no timeout of their own, and a hung page never acknowledges them. */
function timeoutFor({ pageTimeoutMs, navigationTimeoutMs }: BrowserSession, { type }: Action): number {
  if (type === 'wait') return (LONGEST_WAIT_SECONDS + 1) * 1000;
  return ['navigate', 'back', 'forward', 'type', 'read'].includes(type)
    ? navigationTimeoutMs + pageTimeoutMs
    : 4 * pageTimeoutMs;
}
