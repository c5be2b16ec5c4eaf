// What the server and its pages say to each other.
import type { Draft, NewReview } from '../data/authoring/records.ts';
import type { ScoreName, Scores } from '../data/labels/label.ts';
import type { Episode } from '../data/run/records.ts';

/** Success or failure for an episode, accept or reject for a draft, with whatever else the person filled in. */
export interface ReviewDecision<Form> {
  yes: boolean;
  form: Form;
}

export interface Queue<Form> {
  person: string;
  entries: { key: string; decision: ReviewDecision<Form> | null }[];
}

/** The questions that a person grades, and the grades to choose from. */
export interface Scale<Name extends string> {
  questions: { name: Name; title: string; hint: string }[];
  /** Chosen with the keys 1, 2, 3 and so on. */
  grades: { value: number; title: string }[];
}

export interface BlindStep {
  action: string;
  /** Errors, dialogs, new tabs and the like. */
  remarks: string[];
  url: string;
  title: string;
  screenshotUrl?: string;
}

/** All that a person labelling an episode is sent. */
export interface BlindEpisode {
  instruction: string;
  video?: { spans: string; url?: string; frameUrls: string[] };
  /** The agent's searches, if the task came with a history. */
  retrievals?: { query: string; records: string[] }[];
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
