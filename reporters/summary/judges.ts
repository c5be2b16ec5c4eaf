import { InputError } from '../../util/errors.ts';
import { describeJudge, isGoalCheck, judgeLabel } from '../../data/run/attempt.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import type { JudgeIdentity } from '../../data/run/records.ts';
import { projectResults } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { humanLabelOf, isSameJudge, successBy, type ResultRow } from './resultRow.ts';

export interface NamedJudge {
  /** Unique among the judges that were named together. */
  label: string;
  judge: JudgeIdentity;
}

/** The distinct judges behind some verdicts, sorted. The prompt hash is named only where it tells two apart. */
export function judgesOf(verdicts: Iterable<{ judge: JudgeIdentity }>): NamedJudge[] {
  const judges: JudgeIdentity[] = [];
  for (const { judge } of verdicts) {
    if (!judges.some((known) => isSameJudge(known, judge))) judges.push(judge);
  }
  return judges
    .map((judge) => {
      const hasTwin = judges.some((other) => other !== judge && judgeLabel(other) === judgeLabel(judge));
      const prompt = judge.promptHash ?? (judge.isCheck ? 'check' : 'unhashed');
      return { judge, label: hasTwin ? `${judgeLabel(judge)} ${prompt}` : judgeLabel(judge) };
    })
    .sort((a, b) => a.label.localeCompare(b.label, 'en'));
}

export const judgesIn = (rows: ResultRow[]): NamedJudge[] => judgesOf(rows.flatMap(({ verdicts }) => verdicts));

export const PEOPLE = 'people';

/** What one judge and one reference said of one episode. */
export interface CheckedVerdict {
  row: ResultRow;
  judge: string;
  /** People, the goal check, or one of the user's checks. */
  against: string;
  verdict: boolean;
  reference: boolean;
  /** Whether this judge's verdicts make the score of the episode's agent. */
  decides: boolean;
}

export function checkedVerdictsOf(rows: ResultRow[]): CheckedVerdict[] {
  const judges = judgesIn(rows);
  const isCheck = (judge: JudgeIdentity): boolean => isGoalCheck(judge) || judge.isCheck === true;
  const references: [string, (row: ResultRow) => boolean | undefined][] = [[PEOPLE, humanLabelOf]];
  for (const { judge } of judges)
    if (isCheck(judge)) references.push([describeJudge(judge), (row) => successBy(row, judge)]);
  return references.flatMap(([against, referenceOf]) =>
    judges.flatMap(({ label, judge }) => {
      if (against !== PEOPLE && isCheck(judge)) return [];
      const decided = rows.filter(({ verdict }) => verdict && isSameJudge(verdict.judge, judge));
      const scoredAgents = new Set(decided.map(({ project }) => project));
      return rows.flatMap((row) => {
        const [verdict, reference] = [successBy(row, judge), referenceOf(row)];
        if (verdict === undefined || reference === undefined) return [];
        return { row, judge: label, against, verdict, reference, decides: scoredAgents.has(row.project) };
      });
    }),
  );
}

function* verdictsIn(runs: RunFolder[]): Generator<{ judge: JudgeIdentity }> {
  for (const project of plannedProjects(runs)) {
    for (const result of projectResults(runs, project)) yield* result.verdicts;
  }
}

/** The judge that a person means by its name, its model, its prompt hash or its whole label. */
export function findStoredJudge(runs: RunFolder[], wanted: string): JudgeIdentity {
  const judges = judgesOf(verdictsIn(runs));
  const exact = judges.filter(({ label }) => label === wanted);
  const loose = judges.filter(({ judge }) =>
    [judge.name, judge.model, judge.promptHash, judgeLabel(judge)].includes(wanted),
  );
  const [match, ...others] = exact.length > 0 ? exact : loose;
  if (match && others.length === 0) return match.judge;
  if (judges.length === 0) throw new InputError('No episode has a verdict yet. Run `ego2web judge` first.');
  const problem = match ? `"${wanted}" fits several judges` : `No verdict is by "${wanted}"`;
  const choices = (match ? loose : judges).map(({ label }) => `\n  --judge "${label}"`);
  throw new InputError(`${problem}. Choose one of these, or add it with \`ego2web judge\`:${choices.join('')}`);
}
