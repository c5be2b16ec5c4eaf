import type { ScoreName, Scores } from '../../data/labels/label.ts';
import type { BlindEpisode, LabelForm } from '../protocol.ts';
import { clue } from './clue.ts';
import { el, list, noteField, section } from './dom.ts';
import type { View } from './frame.ts';
import { ratings, type Scale } from './ratings.ts';
import { Session } from './session.ts';
import { trail } from './trail.ts';

const CRITERION =
  'Success: the pages show all of the task done, for the very thing that it means. A claim is no proof.';

const NO_ANSWER: Record<BlindEpisode['ending'], string> = {
  answered: 'The answer is empty.',
  stopped: 'The agent stopped without one.',
  'step-limit': 'The agent ran out of steps.',
  'time-limit': 'The agent ran out of time.',
  'cost-limit': 'The agent reached its cost limit.',
};

const PERSONA_SCALE: Scale<ScoreName> = {
  questions: [
    { name: 'website', title: 'Website', hint: "Did it find and use this user's site?" },
    { name: 'preference', title: 'Preference', hint: "Did it find and apply this user's preferences?" },
    { name: 'intent', title: 'Intent', hint: 'Did it do the task, personalisation aside?' },
  ],
  grades: [
    { value: 0, title: 'No' },
    { value: 0.5, title: 'Partly' },
    { value: 1, title: 'Fully' },
  ],
};

function history({ retrievals }: NonNullable<BlindEpisode['persona']>): HTMLElement {
  const searches = retrievals.map(({ query, records }) =>
    el('div.retrieval', el('strong', query), records.length > 0 ? list(records) : el('p.quiet', 'Nothing found.')),
  );
  return section("Searches of the user's history", ...(searches.length > 0 ? searches : [el('p.quiet', 'None.')]));
}

function contradiction(success: boolean, scores: Scores = {}): string | undefined {
  const given = Object.values(scores);
  const perfect = given.filter((score) => score === 1).length;
  if (success && perfect < given.length) return 'Success needs Fully on every question. Change a rating, or press F.';
  if (!success && perfect === PERSONA_SCALE.questions.length) {
    return 'Fully on every question is a success. Change a rating, or press S.';
  }
  return undefined;
}

function view({ instruction, video, persona, steps, answer, ending }: BlindEpisode, form?: LabelForm): View<LabelForm> {
  const [player, pages, note] = [video && clue(video), trail(steps), noteField(form?.note ?? '')];
  const grades = persona && ratings(PERSONA_SCALE, form?.scores);
  const twin = persona?.explicitInstruction;
  const brief = el(
    'div.brief',
    section('Instruction', instruction ? el('p.text.instruction', instruction) : el('p.warning', 'None was recorded.')),
    player?.element,
    twin && twin !== instruction && section('What the user means (not shown to the agent)', el('p.text', twin)),
    section("The agent's answer", answer ? el('p.text.answer', answer) : el('p.quiet', NO_ANSWER[ending])),
    persona && history(persona),
  );
  const scroll = (down: number): void => {
    const pane = pages.element.querySelector('.zoomed .shot') ?? brief;
    pane.scrollBy({ top: pane.clientHeight * (down ? 0.8 : -0.8), behavior: 'smooth' });
  };
  const scores = (): Scores | undefined => (Object.keys(grades?.values ?? {}).length > 0 ? grades?.values : undefined);
  return {
    brief,
    stage: pages.element,
    fields: [grades ? grades.element : el('small', CRITERION), note],
    shortcuts: [
      ...[pages, player, grades].flatMap((part) => part?.shortcuts ?? []),
      { keys: ['PageUp', 'PageDown'], name: 'scroll', repeats: true, run: scroll },
      { keys: ['n'], name: 'note', run: () => note.focus() },
    ],
    form: () => ({ note: note.value, scores: scores() }),
    objection: (success) => contradiction(success, scores()),
  };
}

new Session({
  item: 'Episode',
  done: 'labelled',
  yes: { key: 's', name: 'Success' },
  no: { key: 'f', name: 'Failure' },
  nextStep: 'Every label is saved. Press Ctrl-C in the terminal, which tells you how to see the agreement.',
  view,
}).start();
