import { InputError } from '../../util/errors.ts';
import { UNNAMED_AGENT, type LabelRow } from '../../data/run/labels/table.ts';
import { quoted } from '../../data/tasks/table/index.ts';
import { distinct, listed, plural } from '../format.ts';
import { gradedAgreementOf, type GradedEpisode } from '../stats/gradedAgreement.ts';
import { judgeAgreementOf, peopleAgreementOf, type LabelAgreement, type VerdictAndVotes } from '../stats/agreement.ts';
import { groupBy, perGroup, whereKnown } from '../stats/basics.ts';

const EXAMPLES = 3;

interface TableAgreement extends LabelAgreement {
  /** What was assumed or could not be matched. */
  notes: string[];
}

const keyOf = ({ agent, taskId, repeat = 0 }: LabelRow): string => JSON.stringify([agent, taskId, repeat]);

const judgeOf = ({ judge = 'The judge' }: LabelRow): string => judge;

const agentsOf = (rows: LabelRow[]): string[] => distinct(rows.map(({ agent }) => agent));

/** A table that names no agent can only mean the other table's, if that has just one. */
function withAgentOf(rows: LabelRow[], other: LabelRow[]): LabelRow[] {
  const [agent, ...more] = agentsOf(other);
  if (agent === undefined || more.length > 0) return rows;
  return rows.map((row) => (row.agent === UNNAMED_AGENT ? { ...row, agent } : row));
}

function examplesOf(rows: LabelRow[]): string {
  const examples = rows.map(({ agent, taskId }) => `${quoted(taskId)} of ${quoted(agent)}`);
  return listed(examples, EXAMPLES) || 'nothing';
}

function joined(labels: LabelRow[], verdicts: LabelRow[]): VerdictAndVotes[] {
  const isVerdict = new Set(verdicts);
  return [...groupBy([...verdicts, ...labels], keyOf).values()].map((rows) => ({
    agent: rows[0]?.agent ?? UNNAMED_AGENT,
    domain: rows.find(({ domain }) => domain)?.domain,
    taskId: rows[0]?.taskId,
    video: rows.find(({ video }) => video)?.video,
    verdict: rows.find((row) => isVerdict.has(row))?.success,
    votes: rows.filter((row) => !isVerdict.has(row)).map(({ success }) => success),
  }));
}

/** Joins two tables on agent, task and repeat. */
export function agreementOfTables(givenLabels: LabelRow[], givenVerdicts: LabelRow[]): TableAgreement {
  const labels = withAgentOf(givenLabels, givenVerdicts);
  const verdicts = withAgentOf(givenVerdicts, givenLabels);
  const judged = new Set(verdicts.map(keyOf));
  const strays = labels.filter((label) => !judged.has(keyOf(label)));
  if (strays.length === labels.length) {
    throw new InputError(
      `No label has a verdict with the same agent and task id. The labels are for ${examplesOf(labels)}; ` +
        `the verdicts are for ${examplesOf(verdicts)}. Spell agents and ids alike in both tables.`,
    );
  }
  const labelsByEpisode = groupBy(labels, keyOf);
  const withLabels = (verdict: LabelRow): GradedEpisode => ({ verdict, labels: labelsByEpisode.get(keyOf(verdict)) });
  const guessesRepeat = labels.some(({ repeat }) => repeat === undefined) && verdicts.some(({ repeat }) => repeat);
  return {
    judges: perGroup(verdicts, judgeOf, (own) => judgeAgreementOf(joined(labels, own))),
    graded: whereKnown(
      [...groupBy(verdicts, judgeOf)].map(([judge, own]) => [judge, gradedAgreementOf(own.map(withLabels))]),
    ),
    amongPeople: peopleAgreementOf(joined(labels, []).map(({ votes }) => votes)),
    notes: [
      strays.length > 0 && `No verdict matches ${plural(strays.length, 'label row')}: ${examplesOf(strays)}.`,
      guessesRepeat && 'Labels that name no repeat were matched with repeat 0.',
    ].filter((note) => note !== false),
  };
}
