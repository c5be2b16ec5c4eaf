import { FAILURE_CAUSES, type RubricScore } from '../../data/persona/rubric.ts';
import { decimal, distinct, percent, range } from '../format.ts';
import { scoredCount } from '../stats/score.ts';
import type { Summary } from '../summary.ts';
import { tableOf, type Column, type Table } from '../table.ts';
import type { DimensionAgreement, GradedAgreement } from './agreement.ts';
import type { PersonaSummary, RubricSummary } from './scores.ts';

type Project = PersonaSummary & { project: string };
type Line = RubricSummary & { name: string; scheme?: string };

/** Each project, with its levels below it. */
function linesOf(projects: Project[]): Line[] {
  return projects.flatMap((each) => [
    { ...each, name: each.project },
    ...Object.entries(each.levels).map(([level, summary]) => ({ ...summary, name: `  level ${level}` })),
  ]);
}

const NAME: Column<Line> = ['Project', ({ name }) => name];

function successTable(projects: Project[]): Table {
  const hasFailures = projects.some(({ failures }) => Object.values(failures).some(Boolean));
  const causes = FAILURE_CAUSES.map((cause): Column<Line> => [capitalised(cause), ({ failures }) => failures[cause]]);
  return tableOf(
    'Persona2Web: success by scheme and level',
    linesOf(projects),
    [
      NAME,
      ['Scheme', ({ scheme }) => scheme ?? ''],
      ['Passed', (line) => `${line.passed}/${scoredCount(line)}`],
      ['Success', ({ successRate }) => percent(successRate)],
      ['95% interval', ({ interval }) => range(interval)],
      ...(hasFailures ? causes : []),
    ],
    [
      'Level 0 names the site and the preferences, level 1 hides the site, and level 2 hides both.',
      ...(hasFailures ? ['The causes of failure are model-labelled.'] : []),
      ...projects.flatMap(({ project, search }) => (search ? `${project} searched the history by ${search}.` : [])),
    ],
  );
}

const capitalised = (words: string): string => words.charAt(0).toUpperCase() + words.slice(1);

function rubricTable(projects: Project[]): Table {
  const score = (title: string, name: RubricScore): Column<Line> => [title, ({ scores }) => decimal(scores[name], 2)];
  return tableOf(
    'Persona2Web: mean scores by scheme and level',
    linesOf(projects),
    [
      NAME,
      ['Graded', ({ graded }) => graded],
      score('Website', 'website'),
      score('retrieved', 'websiteRetrieval'),
      score('used', 'websiteUtilisation'),
      score('Preference', 'preference'),
      score('retrieved', 'preferenceRetrieval'),
      score('used', 'preferenceUtilisation'),
      score('Intent', 'intent'),
    ],
    [`From 0 to 1, graded by ${distinct(projects.flatMap(({ gradedBy }) => gradedBy ?? [])).join(', ')}.`],
  );
}

export function personaTables({ agents }: Summary): Table[] {
  const projects = Object.entries(agents).flatMap(([project, { persona }]) => (persona ? { project, ...persona } : []));
  const graded = projects.filter((each) => each.graded > 0);
  return [
    ...(projects.length > 0 ? [successTable(projects)] : []),
    ...(graded.length > 0 ? [rubricTable(graded)] : []),
  ];
}

export function gradedAgreementTables(judges: Record<string, GradedAgreement> | undefined): Table[] {
  if (!judges) return [];
  const lines = Object.entries(judges).flatMap(([judge, dimensions]) =>
    Object.entries(dimensions).map(([dimension, agreement]) => ({ judge, dimension, ...agreement })),
  );
  const statistic = (title: string, name: keyof DimensionAgreement): Column<DimensionAgreement> => [
    title,
    (line) => decimal(line[name], 3),
  ];
  const columns: (Column<(typeof lines)[number]> | false)[] = [
    ['Judge', ({ judge }) => judge],
    ['Score', ({ dimension }) => dimension],
    ['n', ({ n }) => n],
    statistic('Accuracy', 'accuracy'),
    statistic('Pearson', 'pearson'),
    statistic('Spearman', 'spearman'),
    statistic('Alpha', 'alpha'),
    statistic('ICC', 'icc'),
    lines.some(({ alphaAmongPeople }) => alphaAmongPeople !== null) && statistic("People's alpha", 'alphaAmongPeople'),
  ];
  const note =
    "Against the people's mean grade. Accuracy is how often both gave no, partial or full credit. " +
    "Alpha is Krippendorff's for interval data; ICC is ICC(2,1).";
  return [tableOf('Agreement with graded human labels', lines, columns, [note])];
}
