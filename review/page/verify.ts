import type { DraftForm, DraftItem, Scale } from '../protocol.ts';
import { el, list, noteField, scrollPage, section, set } from './dom.ts';
import { spanEditor } from './spanEditor.ts';
import type { ItemView } from './shell.ts';
import { ratingForm } from './ratingForm.ts';
import { ReviewSession } from './session.ts';

const SCALE: Scale<keyof DraftForm['ratings']> = {
  questions: [
    { name: 'visualGrounding', title: 'Visual grounding', hint: '5: it needs the video, and the cue is easy to see.' },
    { name: 'webFeasibility', title: 'Web feasibility', hint: '5: it can be done on that site, with no account.' },
    {
      name: 'instructionQuality',
      title: 'Instruction quality',
      hint: '5: it reads naturally, with one right outcome.',
    },
  ],
  grades: [1, 2, 3, 4, 5].map((value) => ({ value, title: `${value}` })),
};

function labelled(caption: string, field: HTMLElement): HTMLElement {
  return el('label', el('span.caption', caption), field);
}

function nextOption(select: HTMLSelectElement): void {
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event('input', { bubbles: true }));
}

function view(item: DraftItem, form: DraftForm): ItemView<DraftForm> {
  const instruction = set(el('textarea.instruction'), { value: form.instruction, rows: 5 });
  const domain = set(el('select', ...item.domains.map((name) => el('option', name))), { value: form.domain });
  const clues = set(el('input'), { value: form.clues, placeholder: '01:05-01:10' });
  const [note, grades] = [noteField(form.note), ratingForm(SCALE, form.ratings)];
  const player = spanEditor(item.videoUrl, item.seconds, clues);
  player.element.append(el('small', [`Task #${item.id}`, ...item.origin].join(' · ')));
  const cues = list(item.cues.map(({ what, value }) => `${what}: ${value}`));
  const details = el(
    'div.details',
    item.rejection && section('Screening turned this down', el('p.warning', item.rejection.reason)),
    labelled('Instruction', instruction),
    el('div.pair', labelled('Domain', domain), labelled('Clue span', clues)),
    section('Target and cues', el('p', `${item.target}, on ${item.site}`), cues),
    section('Why it needs the video', el('p', item.whyVideo)),
  );
  return {
    details,
    media: player.element,
    fields: [grades.element, note],
    shortcuts: () => [
      ...player.shortcuts,
      { keys: ['e'], name: 'edit', run: () => instruction.focus() },
      { keys: ['d'], name: 'domain', run: () => nextOption(domain) },
      { keys: ['c'], name: 'clue span', run: () => [clues.focus(), clues.select()] },
      ...grades.shortcuts,
      { keys: ['PageUp', 'PageDown'], repeats: true, run: (down) => scrollPage(details, down) },
      { keys: ['n'], name: 'note', run: () => note.focus() },
    ],
    form: () => ({
      instruction: instruction.value,
      domain: domain.value,
      clues: clues.value,
      ratings: { ...grades.values },
      note: note.value,
    }),
  };
}

new ReviewSession({
  item: 'Draft',
  done: 'reviewed',
  yes: { key: 'a', name: 'Accept' },
  no: { key: 'r', name: 'Reject' },
  nextStep: 'The accepted tasks are in the dataset. Press Ctrl-C in the terminal, which tells you how to run them.',
  view,
}).start();
