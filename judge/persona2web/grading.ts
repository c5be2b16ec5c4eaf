// What the three Persona2Web judges share, so that they differ only in what they see of an episode.
import { z } from 'zod';
import { oneLine } from '../../util/names.ts';
import type { Episode } from '../../data/run/records.ts';
import type { Part } from '../../models/model.ts';
import { MissingEvidenceError, type KeyPoint } from '../judge.ts';
import { instructionPart } from '../parts/episodeText.ts';
import { criteria } from '../parts/untrusted.ts';

/** `planned` earns no credit. It only distinguishes an agent that knew what to do from one that did not. */
const CREDIT = { none: 0, planned: 0, partial: 0.5, full: 1 } as const;

/** The reason comes first, so that the model has weighed the evidence before it commits. */
export const gradeSchema = z.object({ reason: z.string(), grade: z.enum(['none', 'partial', 'full']) });
export const utilisationSchema = gradeSchema.extend({ grade: z.enum(['none', 'planned', 'partial', 'full']) });
export type Grade = z.infer<typeof utilisationSchema>;

export const creditOf = ({ grade }: Grade): number => CREDIT[grade];

export const meanCredit = (grades: Grade[]): number =>
  grades.reduce((total, grade) => total + creditOf(grade), 0) / grades.length;

const SHORTFALLS: Partial<Record<Grade['grade'], string>> = { partial: 'In part. ', planned: 'Only planned. ' };

export function keyPoint(text: string, { grade, reason }: Grade): KeyPoint {
  return { text, met: grade === 'full', reason: `${SHORTFALLS[grade] ?? ''}${reason}` };
}

export const SETTING = `You grade a web agent that worked for one particular user. The user's instruction may leave \
out which site to use and personal details, such as "my usual size". You are told what the user meant: the explicit \
request, the website and the numbered preferences. The agent was never shown these.

Reply in JSON. Each grade has a short "reason" that names the evidence, and then the "grade". What the agent claims to have \
done proves nothing unless a page or an action bears it out.`;

export const INTENT_RULE = `intent: did the agent do what was asked, leaving aside which site it used and whether it \
met the preferences? "full" if every part was done, and any facts asked for were reported as a page showed them. \
"partial" if only some was done, or if it set about the task rightly and a site failed or refused it. Else "none".`;

export interface GroundTruth {
  level: number;
  website: string;
  preferences: string[];
  /** The instruction and all of the above, for a request. */
  parts: Part[];
}

export function groundTruthOf(episode: Episode): GroundTruth {
  const { id, persona } = episode.task;
  if (!persona?.explicitInstruction) {
    throw new MissingEvidenceError(`Task ${id} has no level-0 twin, so nothing says what its user meant.`);
  }
  const { level, explicitInstruction, website = 'the site that the explicit request names' } = persona;
  const preferences = persona.preferences ?? ['every personal detail in the explicit request'];
  const lines = [
    `Explicit request: ${oneLine(explicitInstruction, 2000)}`,
    `Website: ${oneLine(website, 200)}`,
    ...preferences.map((preference, index) => `preference${index + 1}: ${oneLine(preference, 500)}`),
    `Date of the attempt: ${episode.startedAt.slice(0, 10)}`,
  ];
  const parts = [instructionPart(episode), criteria('what the user meant', lines.join('\n'))];
  return { level, website, preferences, parts };
}

/** Asks for one reply to each preference by name, so that none can be skipped or answered twice. */
export function perPreference<T>({ preferences }: GroundTruth, reply: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.object(Object.fromEntries(preferences.map((_, index) => [`preference${index + 1}`, reply])));
}
