import { decimal, distinct, integer, percent, plural, range } from '../format.ts';
import type { Agreement, JudgeAgreement, PeopleAgreement } from '../stats/agreement.ts';
import type { Confusion } from '../stats/confusion.ts';
import type { DimensionAgreement, GradedAgreement } from '../stats/gradedAgreement.ts';
import { ranked, type Summary } from '../summary/summary.ts';
import { tableOf, type Column, type Table } from './table.ts';

type Named<T> = [name: string, figures: T];

const NAME: Column<Named<unknown>> = ['', ([name]) => name];

const CONFUSION: Column<Named<Confusion>>[] = [
  ['n', ([, { n }]) => n],
  ['Agree', ([, { rate }]) => percent(rate)],
  ['Kappa', ([, { kappa }]) => decimal(kappa, 3)],
  ['TP', ([, { tp }]) => tp],
  ['FP', ([, { fp }]) => fp],
  ['FN', ([, { fn }]) => fn],
  ['TN', ([, { tn }]) => tn],
];

const ERROR_RATES: Column<Named<Confusion>>[] = [
  ['Precision', ([, { precision }]) => percent(precision)],
  ['Recall', ([, { recall }]) => percent(recall)],
  ['FPR', ([, { falsePositiveRate }]) => percent(falsePositiveRate)],
];

function unmatchedNote({ unlabelled, withoutVerdict, ties }: Agreement): string {
  return (
    `Unmatched: ${plural(unlabelled, 'verdict')} without a label, ${plural(withoutVerdict, 'label')} without a verdict. ` +
    `Left out as ties: ${integer(ties)}.`
  );
}

/** Over everything, then for each agent and each domain where there are several. */
export function judgeTable(judge: string, agreement: JudgeAgreement): Table {
  const rowsOf = (lines: Named<Confusion>[]): Table => tableOf('', lines, [NAME, ...CONFUSION, ...ERROR_RATES]);
  const part = (heading: string, groups: Record<string, Agreement>): string[][] => {
    const lines = Object.entries(groups).flatMap(([name, each]): Named<Confusion>[] =>
      each.n > 0 ? [[`  ${name}`, each]] : [],
    );
    return lines.length > 1 ? [[heading], ...rowsOf(lines).rows] : [];
  };
  const { header, rows } = rowsOf([['All', agreement]]);
  return {
    title: `${judge} against human labels`,
    header,
    rows: [...rows, ...part('By agent', agreement.agents), ...part('By domain', agreement.domains)],
    notes: [unmatchedNote(agreement)],
  };
}

/** Has a row for each judge and a column for each agent. */
export function judgesSideBySide(judges: Record<string, JudgeAgreement>): Table[] {
  const named = Object.entries(judges);
  if (named.length < 2) return [];
  const compared = named.flatMap(([, { agents }]) => Object.entries(agents)).filter(([, { n }]) => n > 0);
  const agents = distinct(compared.map(([agent]) => agent));
  return [
    tableOf('Agreement with human labels, by judge and agent', named, [
      ['Judge', ([judge]) => judge],
      ...agents.map((agent): Column<Named<JudgeAgreement>> => [agent, ([, each]) => percent(each.agents[agent]?.rate)]),
      ['Average', ([, { meanOverAgents }]) => percent(meanOverAgents)],
    ]),
  ];
}

export function correctedTable(lines: Named<Agreement>[]): Table {
  const withheld = lines.flatMap(([name, each]) =>
    each.corrected ? [] : [`Withheld for ${name.trim()}: ${each.correctedWithheld}.`],
  );
  const assumption =
    'An estimate of what people would have scored over every judged episode. It holds only if the labelled ' +
    'episodes were picked at random. Its interval leaves out the luck of the task set.';
  return tableOf(
    'Corrected success rate',
    lines,
    [
      ['Agent', ([name]) => name],
      ['Judged', ([, { judged }]) => judged],
      ['Labelled', ([, { n }]) => n],
      ["Judge's rate", ([, { judgeSuccessRate }]) => percent(judgeSuccessRate)],
      ['Corrected', ([, { corrected }]) => (corrected ? percent(corrected.successRate) : 'withheld')],
      ['95% interval', ([, { corrected }]) => range(corrected?.interval)],
    ],
    withheld.length < lines.length ? [assumption, ...withheld] : withheld,
  );
}

export function peopleTables(people: PeopleAgreement): Table[] {
  if (people.n === 0) return [];
  const header = ['Episodes with several labels', 'Agree', "Fleiss's kappa", 'Ties'];
  const row = [integer(people.n), percent(people.rate), decimal(people.kappa, 3), integer(people.ties)];
  return [{ title: 'Agreement among people', header, rows: [row], notes: [] }];
}

export function humanLabelTables(summary: Summary): Table[] {
  if (!summary.humanLabels) return [];
  const { judges, amongPeople, fromTables } = summary.humanLabels;
  const corrected = correctedTable(
    ranked(summary).flatMap(([name, { agreement }]) => (agreement ? [[name, agreement]] : [])),
  );
  if (fromTables > 0) {
    corrected.notes.push(
      `The labels of ${plural(fromTables, 'episode')} came from a table, so their choice may not be random.`,
    );
  }
  return [
    ...judgesSideBySide(judges),
    ...Object.entries(judges).map(([judge, agreement]) => judgeTable(judge, agreement)),
    ...peopleTables(amongPeople),
    corrected,
  ];
}

export function goalCheckTables(summary: Summary): Table[] {
  const lines = ranked(summary).flatMap(([agent, { goalAgreement = {} }]) =>
    Object.entries(goalAgreement).map(([judge, confusion]): Named<Confusion> => [`${judge} on ${agent}`, confusion]),
  );
  const note = 'The goal check tests the final page, cart or answer. FP: the judge passed what missed the goal.';
  return lines.length === 0 ? [] : [tableOf('The judge against the goal check', lines, [NAME, ...CONFUSION], [note])];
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
