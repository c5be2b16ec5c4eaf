import type { Action, Observation } from './actions.ts';
import { LATE, untilAborted, within } from './deadline.ts';
import { describeAction } from './describe.ts';
import { LONGEST_WAIT_SECONDS, perform } from './perform.ts';
import type { Done, Recorder } from './recorder.ts';
import type { Rig } from './rig.ts';
import { settle } from './settle.ts';
import type { Deed } from './witness.ts';
import { reasonOf } from './words.ts';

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

/** Takes one step. A batch stops at its first failure. */
export async function act(rig: Rig, recorder: Recorder, actions: Action[], thought?: string): Promise<Observation> {
  const { tabs, witness, notices, passwords, signal } = rig;
  recorder.begin();
  notices.refusal = undefined;
  const { entries } = recorder;
  const tried: { action: Action; deeds: Deed[] }[] = [];
  const done: Done & { completed: number } = {
    thought,
    completed: 0,
    describe() {
      const words = tried.map(({ action, deeds }, index) =>
        describeAction(action, { entries, deeds, hasFailed: index >= done.completed, scrub: passwords.scrub }),
      );
      return words.join(', then ') || 'look at the page';
    },
  };
  const wasFollowing = tabs.followsNewTabs;
  try {
    await tabs.leaveClosedTab();
    for (const action of actions) {
      const deeds: Deed[] = (witness.deeds = []);
      tried.push({ action, deeds });
      tabs.followsNewTabs ||= OPENS_TABS.has(action.type);
      Object.assign(done, await untilAborted(signal, attempt(rig, action)));
      if (!done.error && tried.length < actions.length) await settle(rig);
      if (done.error || notices.refusal) break;
      done.completed++;
    }
    const observation = await recorder.report(done);
    // A guard's word can arrive after the action has returned.
    if (observation.error) observation.completed = Math.max(0, tried.length - 1);
    return observation;
  } finally {
    tabs.followsNewTabs = wasFollowing;
  }
}

async function attempt(rig: Rig, action: Action): Promise<{ result?: string; error?: string }> {
  const { page } = rig.tabs.current;
  try {
    const result = await within(timeFor(rig, action), perform(rig, action));
    if (result === LATE) return { error: 'The page did not respond.' };
    return typeof result === 'string' ? { result } : {};
  } catch (error) {
    // A button that closes its own tab has worked.
    return page.isClosed() && OPENS_TABS.has(action.type) ? {} : { error: reasonOf(error) };
  }
}

/** Mouse and keyboard calls have no timeout of their own, and a hung page never acknowledges them. */
function timeFor({ patienceMs, navigationMs }: Rig, { type }: Action): number {
  if (type === 'wait') return (LONGEST_WAIT_SECONDS + 1) * 1000;
  return ['navigate', 'back', 'forward', 'type', 'read'].includes(type) ? navigationMs + patienceMs : 4 * patienceMs;
}
