import type { ScoreName } from '../../data/run/labels/label.ts';
import { LEVELS } from '../../data/tasks/persona2web/findFiles.ts';
import { FAILURE_CAUSES, type RubricScore } from '../../data/tasks/persona2web/rubric.ts';
import { decimal, distinct, listed, NONE, percent } from '../format.ts';
import type { Summary } from '../summary/summary.ts';
import { tableOf, type Column, type Table } from '../tables/table.ts';
import type { PersonaSummary, RubricSummary } from './scores.ts';

type Project = PersonaSummary & { project: string };
type RubricRow = RubricSummary & { name: string };

/** Each project, with its levels below it. */
function rubricRows(projects: Project[]): RubricRow[] {
  return projects.flatMap((each) => [
    { ...each, name: each.project },
    ...Object.entries(each.levels).map(([level, summary]) => ({ ...summary, name: `  level ${level}` })),
  ]);
}

const NAME: Column<RubricRow> = ['Project', ({ name }) => name];

function retrievalNotes(projects: Project[]): string[] {
  return distinct(projects.flatMap(({ methods }) => methods)).map((method) => {
    const users = projects.filter(({ methods }) => methods.includes(method)).map(({ project }) => project);
    return `Retrieval in ${listed(users)}: ${method}.`;
  });
}

function successTable(projects: Project[]): Table {
  const levels = LEVELS.map((level): Column<Project> => [
    `Level ${level}`,
    (each) => percent(each.levels[level]?.successRate),
  ]);
  return tableOf(
    'Persona2Web: success by scheme and level',
    projects,
    [['Project', ({ project }) => project], ['Scheme', ({ scheme }) => scheme ?? NONE], ...levels],
    [
      'Level 0 names the site and the preferences, level 1 hides the site, and level 2 hides both.',
      ...retrievalNotes(projects),
    ],
  );
}

function causesTable(projects: Project[]): Table {
  const causes = FAILURE_CAUSES.map((cause): Column<RubricRow> => [cause, ({ failures }) => failures[cause]]);
  const note = 'Model-labelled. Each failure counts under the first of these that went wrong.';
  return tableOf('Persona2Web: why attempts failed', rubricRows(projects), [NAME, ...causes], [note]);
}

function rubricTable(projects: Project[]): Table {
  const score = (title: string, name: RubricScore): Column<RubricRow> => [
    title,
    ({ scores }) => decimal(scores[name], 2),
  ];
  return tableOf(
    'Persona2Web: mean scores by scheme and level',
    rubricRows(projects),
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

function peopleTable(projects: Project[]): Table {
  const score = (title: string, name: ScoreName): Column<RubricRow> => [
    title,
    ({ people }) => decimal(people?.scores[name], 2),
  ];
  return tableOf(
    "Persona2Web: people's mean grades by scheme and level",
    rubricRows(projects).filter(({ people }) => people),
    [
      NAME,
      ['Graded', ({ people }) => people?.graded ?? 0],
      score('Website', 'website'),
      score('Preference', 'preference'),
      score('Intent', 'intent'),
    ],
    ['From 0 to 1. Each episode counts once, however many people graded it.'],
  );
}

export function personaTables({ agents }: Summary): Table[] {
  const projects = Object.entries(agents).flatMap(([project, { persona }]) => (persona ? { project, ...persona } : []));
  const graded = projects.filter((each) => each.graded > 0);
  const failing = projects.filter(({ failures }) => Object.values(failures).some(Boolean));
  return [successTable(projects), rubricTable(graded), peopleTable(projects), causesTable(failing)].filter(
    ({ rows }) => rows.length > 0,
  );
}
