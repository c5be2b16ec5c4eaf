// What the server and its pages say to each other.
import type { Draft, NewReview } from '../data/authoring/records.ts';
import type { ScoreName, Scores } from '../data/run/labels/label.ts';
import type { Episode, Step } from '../data/run/records.ts';

/** Success or failure for an episode, accept or reject for a draft, with whatever else the person filled in. */
export interface ReviewDecision<Form> {
  yes: boolean;
  form: Form;
}

export interface Queue<Form> {
  person: string;
  /** Stands for the person and the folder. A request with `?session=` is refused by a server that has another. */
  session: string;
  entries: { key: string; decision: ReviewDecision<Form> | null; hasConflict?: boolean }[];
}

/** What is stored for an item now. It comes with the item, and in reply to a save. */
export interface ItemState<Form> {
  /** A save or undo with `?version=` is refused with status 412 if the item has changed since. */
  version: string;
  decision: ReviewDecision<Form> | null;
  /** What the fields start with. */
  form: Form;
  /** Something that the person should know before they decide, such as another person's review. */
  notice?: string;
}

/** The questions that a person grades, and the grades to choose from. */
export interface Scale<Name extends string> {
  questions: { name: Name; title: string; hint: string }[];
  /** Chosen with the keys 1, 2, 3 and so on. */
  grades: { value: number; title: string }[];
}

export interface BlindStep extends Pick<Step, 'action' | 'url' | 'title'> {
  /** Errors, dialogs, new tabs and the like. */
  remarks: string[];
  screenshotUrl?: string;
}

/** All that a person labelling an episode is sent. */
export interface BlindEpisode {
  instruction: string;
  video?: { spans: string; url?: string; frameUrls: string[] };
  /** The agent's searches, if the task came with a history. */
  retrievals?: { query: string; records: string[] }[];
  /** For programs written against version 0.1.0. The page shows `facts` and `retrievals` in its place. */
  persona?: { explicitInstruction?: string; retrievals: BlindEpisode['retrievals'] };
  /** What the benchmark tells the labeller about the task, beyond the instruction. */
  facts: { title: string; text: string }[];
  /** Present if the benchmark asks for grades as well as a label. */
  scale?: Scale<ScoreName>;
  steps: BlindStep[];
  answer: string | null;
  /** What the agent read, and the passages that bear on its answer. */
  pageText: { title: string; text: string }[];
  ending: Episode['ending'];
}

export interface LabelForm {
  note: string;
  scores?: Scores;
}

/** The clues are text, as typed: `00:05-00:10, 01:00-01:04`. */
export interface DraftForm extends Pick<NewReview, 'instruction' | 'ratings'> {
  domain: string;
  clues: string;
  note: string;
}

export interface DraftItem extends Pick<
  Draft,
  'id' | 'site' | 'target' | 'cues' | 'whyVideo' | 'rejection' | 'seconds'
> {
  drafted: DraftForm;
  domains: readonly string[];
  videoUrl: string;
  /** The recording, the models and the last reviewer. */
  origin: string[];
}
