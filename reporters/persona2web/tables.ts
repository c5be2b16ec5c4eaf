import { LEVELS } from '../../data/tasks/persona2web/findFiles.ts';
import { FAILURE_CAUSES, type RubricScore } from '../../data/tasks/persona2web/rubric.ts';
import { decimal, distinct, listed, NONE, percent } from '../format.ts';
import type { Summary } from '../summary/summary.ts';
import { tableOf, type Column, type Columns, type Table } from '../tables/table.ts';
import type { PersonaSummary, RubricSummary } from './scores.ts';

type Project = PersonaSummary & { name: string };
type RubricRow = RubricSummary & { name: string };

/** Each project, with its levels below it. */
function rubricRows(projects: Project[]): RubricRow[] {
  return projects.flatMap((each) => [
    each,
    ...Object.entries(each.levels).map(([level, summary]) => ({ ...summary, name: `  level ${level}` })),
  ]);
}

const NAME: Column<{ name: string }> = ['Project', ({ name }) => name];

function retrievalNotes(projects: Project[]): string[] {
  return distinct(projects.flatMap(({ methods }) => methods)).map((method) => {
    const users = projects.filter(({ methods }) => methods.includes(method)).map(({ name }) => name);
    return `Retrieval in ${listed(users)}: ${method}.`;
  });
}

function successTable(projects: Project[]): Table {
  const levels = LEVELS.map((level): Column<Project> => [
    `Level ${level}`,
    (each) => percent(each.levels[level]?.successRate),
  ]);
  const columns: Column<Project>[] = [NAME, ['Scheme', ({ scheme }) => scheme ?? NONE], ...levels];
  const note = 'Level 0 names the site and the preferences, level 1 hides the site, and level 2 hides both.';
  return tableOf('Persona2Web: success by scheme and level', projects, columns, [note, ...retrievalNotes(projects)]);
}

function causesTable(projects: Project[]): Table {
  const causes = FAILURE_CAUSES.map((cause): Column<RubricRow> => [cause, ({ failures }) => failures[cause]]);
  const note = 'Model-labelled. Each failure counts under the first of these that went wrong.';
  return tableOf('Persona2Web: why attempts failed', rubricRows(projects), [NAME, ...causes], [note]);
}

type GradeRow = { name: string; graded: number; scores: Partial<Record<RubricScore, number | null>> };

const grade = (title: string, name: RubricScore): Column<GradeRow> => [title, ({ scores }) => decimal(scores[name], 2)];

/** People grade a dimension as a whole, and only a judge grades its two halves. */
const gradeColumns = (hasHalves: boolean): Columns<GradeRow> => [
  NAME,
  ['Graded', ({ graded }) => graded],
  grade('Website', 'website'),
  hasHalves && grade('retrieved', 'websiteRetrieval'),
  hasHalves && grade('used', 'websiteUtilisation'),
  grade('Preference', 'preference'),
  hasHalves && grade('retrieved', 'preferenceRetrieval'),
  hasHalves && grade('used', 'preferenceUtilisation'),
  grade('Intent', 'intent'),
];

function rubricTable(projects: Project[]): Table {
  const note = `From 0 to 1, graded by ${distinct(projects.flatMap(({ gradedBy }) => gradedBy ?? [])).join(', ')}.`;
  return tableOf('Persona2Web: mean scores by scheme and level', rubricRows(projects), gradeColumns(true), [note]);
}

function peopleTable(projects: Project[]): Table {
  const lines = rubricRows(projects).flatMap(({ name, people }) => (people ? { name, ...people } : []));
  const note = 'From 0 to 1. Each episode counts once, however many people graded it.';
  return tableOf("Persona2Web: people's mean grades by scheme and level", lines, gradeColumns(false), [note]);
}

export function personaTables({ agents }: Summary): Table[] {
  const projects = Object.entries(agents).flatMap(([name, { persona }]) => (persona ? { name, ...persona } : []));
  const graded = projects.filter((each) => each.graded > 0);
  const failing = projects.filter(({ failures }) => Object.values(failures).some(Boolean));
  return [successTable(projects), rubricTable(graded), peopleTable(projects), causesTable(failing)];
}
