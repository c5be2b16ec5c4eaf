import type { Scores } from '../../data/labels/label.ts';
import type { BlindEpisode, LabelForm } from '../protocol.ts';
import { cluePlayer } from './cluePlayer.ts';
import { el, list, noteField, section } from './dom.ts';
import type { ItemView } from './layout.ts';
import { ratingForm } from './ratingForm.ts';
import { ReviewSession } from './session.ts';
import { stepViewer } from './stepViewer.ts';

const CRITERION =
  'Success: the pages show all of the task done, for the very thing that it means. A claim is no proof.';

const NO_ANSWER: Record<BlindEpisode['ending'], string> = {
  answered: 'The answer is empty.',
  stopped: 'The agent stopped without one.',
  'step-limit': 'The agent ran out of steps.',
  'time-limit': 'The agent ran out of time.',
  'cost-limit': 'The agent reached its cost limit.',
};

function history(retrievals: NonNullable<BlindEpisode['retrievals']>): HTMLElement {
  const searches = retrievals.map(({ query, records }) =>
    el('div.retrieval', el('strong', query), records.length > 0 ? list(records) : el('p.quiet', 'Nothing found.')),
  );
  return section("Searches of the user's history", ...(searches.length > 0 ? searches : [el('p.quiet', 'None.')]));
}

function contradiction(success: boolean, questions: number, scores: Scores = {}): string | undefined {
  const given = Object.values(scores);
  const perfect = given.filter((score) => score === 1).length;
  if (success && perfect < given.length) return 'Success needs Fully on every question. Change a rating, or press F.';
  if (!success && perfect === questions) {
    return 'Fully on every question is a success. Change a rating, or press S.';
  }
  return undefined;
}

function view(episode: BlindEpisode, form?: LabelForm): ItemView<LabelForm> {
  const { instruction, video, retrievals, facts, scale, steps, answer, pageText, ending } = episode;
  const [player, pages, note] = [video && cluePlayer(video), stepViewer(steps), noteField(form?.note ?? '')];
  const grades = scale && ratingForm(scale, form?.scores);
  const searches = retrievals && history(retrievals);
  const details = el(
    'div.details',
    section('Instruction', instruction ? el('p.text.instruction', instruction) : el('p.warning', 'None was recorded.')),
    player?.element,
    // The clue and the retrieved records together say what the task means, so they stand together.
    video && searches,
    ...facts.map(({ title, text }) => section(title, el('p.text', text))),
    section("The agent's answer", answer ? el('p.text.answer', answer) : el('p.quiet', NO_ANSWER[ending])),
    !video && searches,
    pageText.length > 0 &&
      section(
        'What the pages said',
        ...pageText.map(({ title, text }) => el('div.retrieval', el('strong', title), el('p.text', text))),
      ),
  );
  const scroll = (down: number): void => {
    const pane = pages.element.querySelector('.zoomed .shot') ?? details;
    pane.scrollBy({ top: pane.clientHeight * (down ? 0.8 : -0.8), behavior: 'smooth' });
  };
  const scores = (): Scores | undefined => (Object.keys(grades?.values ?? {}).length > 0 ? grades?.values : undefined);
  return {
    details,
    media: pages.element,
    fields: [grades ? grades.element : el('small', CRITERION), note],
    shortcuts: [
      ...[pages, player, grades].flatMap((part) => part?.shortcuts ?? []),
      { keys: ['PageUp', 'PageDown'], name: 'scroll', repeats: true, run: scroll },
      { keys: ['n'], name: 'note', run: () => note.focus() },
    ],
    form: () => ({ note: note.value, scores: scores() }),
    objection: (success) => scale && contradiction(success, scale.questions.length, scores()),
  };
}

new ReviewSession({
  item: 'Episode',
  done: 'labelled',
  yes: { key: 's', name: 'Success' },
  no: { key: 'f', name: 'Failure' },
  nextStep: 'Every label is saved. Press Ctrl-C in the terminal, which tells you how to see the agreement.',
  view,
}).start();
