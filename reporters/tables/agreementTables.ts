import { decimal, distinct, integer, percent, plural, range } from '../format.ts';
import type { Agreement, JudgeAgreement, LabelAgreement, PeopleAgreement } from '../stats/agreement.ts';
import type { Confusion } from '../stats/confusion.ts';
import type { DimensionAgreement, GradedAgreement } from '../stats/gradedAgreement.ts';
import { ranked, type Summary } from '../summary/summary.ts';
import { tableOf, withRows, type Column, type Columns, type Table } from './table.ts';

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

const indented = (groups: Record<string, Agreement>): Named<Agreement>[] =>
  Object.entries(groups).map(([name, each]) => [`  ${name}`, each]);

/** Over everything, then for each agent and each domain where there are several. */
function judgeTable([judge, agreement]: Named<JudgeAgreement>): Table {
  const { unlabelled, withoutVerdict, ties, agents, domains } = agreement;
  const columns = [NAME, ...CONFUSION, ...ERROR_RATES];
  const note =
    `Unmatched: ${plural(unlabelled, 'verdict')} without a label, ${plural(withoutVerdict, 'label')} without a verdict. ` +
    `Left out as ties: ${integer(ties)}.`;
  const table = tableOf(`${judge} against human labels`, [['All', agreement]], columns, [note]);
  for (const [heading, groups] of Object.entries({ 'By agent': agents, 'By domain': domains })) {
    const lines = indented(groups).filter(([, { n }]) => n > 0);
    if (lines.length > 1) table.rows.push([heading], ...tableOf('', lines, columns).rows);
  }
  return table;
}

/** Has a row for each judge, if there are several, and a column for each agent. */
function judgesSideBySide(judges: Named<JudgeAgreement>[]): Table {
  const compared = judges.flatMap(([, { agents }]) => Object.entries(agents)).filter(([, { n }]) => n > 0);
  const agents = distinct(compared.map(([agent]) => agent));
  return tableOf('Agreement with human labels, by judge and agent', judges.length > 1 ? judges : [], [
    ['Judge', ([judge]) => judge],
    ...agents.map((agent): Column<Named<JudgeAgreement>> => [agent, ([, each]) => percent(each.agents[agent]?.rate)]),
    ['Average', ([, { meanOverAgents }]) => percent(meanOverAgents)],
  ]);
}

const CORRECTED: Column<Named<Agreement>>[] = [
  ['Agent', ([name]) => name],
  ['Judged', ([, { judged }]) => judged],
  ['Labelled', ([, { n }]) => n],
  ["Judge's rate", ([, { judgeSuccessRate }]) => percent(judgeSuccessRate)],
  ['Corrected', ([, { corrected }]) => (corrected ? percent(corrected.successRate) : 'withheld')],
  ['95% interval', ([, { corrected }]) => range(corrected?.interval)],
];

function correctedTable(lines: Named<Agreement>[], { source = '', fromTables = 0 }): Table {
  const withheld = lines.flatMap(([name, each]) =>
    each.corrected ? [] : [`Withheld for ${name.trim()}: ${each.correctedWithheld}.`],
  );
  return tableOf(`Corrected success rate${source}`, lines, CORRECTED, [
    withheld.length < lines.length &&
      'An estimate of what people would have scored over every judged episode. It holds only if the labelled ' +
        'episodes were picked at random. Its interval leaves out the luck of the task set.',
    ...withheld,
    fromTables > 0 &&
      `The labels of ${plural(fromTables, 'episode')} came from a table, so their choice may not be random.`,
  ]);
}

function peopleTable({ n, rate, kappa, ties }: PeopleAgreement): Table {
  const header = ['Episodes with several labels', 'Agree', "Fleiss's kappa", 'Ties'];
  const rows = n > 0 ? [[integer(n), percent(rate), decimal(kappa, 3), integer(ties)]] : [];
  return { title: 'Agreement among people', header, rows, notes: [] };
}

const GOAL_NOTE = 'The goal check tests the final page, cart or answer. FP: the judge passed what missed the goal.';
const CHECK_NOTE = 'A check is a function in your spec. FP: the judge passed what the check failed.';

/** Each judge against the goal check, or against the user's check of this name. */
function checkTable(summary: Summary, check?: string): Table {
  const lines = ranked(summary).flatMap(([name, { goalAgreement, checkAgreement }]) => {
    const judges = Object.entries((check === undefined ? goalAgreement : checkAgreement?.[check]) ?? {});
    return judges.map(([judge, confusion]): Named<Confusion> => [`${judge} on ${name}`, confusion]);
  });
  const [reference, note] = check === undefined ? ['the goal check', GOAL_NOTE] : [`the check "${check}"`, CHECK_NOTE];
  return tableOf(`The judge against ${reference}`, lines, [NAME, ...CONFUSION], [note]);
}

function gradedTable(judges: Record<string, GradedAgreement> = {}): Table {
  const lines = Object.entries(judges).flatMap(([judge, dimensions]) =>
    Object.entries(dimensions).map(([dimension, agreement]) => ({ judge, dimension, ...agreement })),
  );
  const statistic = (title: string, name: keyof DimensionAgreement): Column<DimensionAgreement> => [
    title,
    (line) => decimal(line[name], 3),
  ];
  const columns: Columns<(typeof lines)[number]> = [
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
  return tableOf('Agreement with graded human labels', lines, columns, [note]);
}

export function summaryAgreementTables(summary: Summary): Table[] {
  const checks = distinct(ranked(summary).flatMap(([, { checkAgreement = {} }]) => Object.keys(checkAgreement)));
  const checkTables = [checkTable(summary), ...checks.map((check) => checkTable(summary, check))];
  if (!summary.humanLabels) return checkTables;
  const { judges, amongPeople, fromTables, graded } = summary.humanLabels;
  const agents = ranked(summary).flatMap(([name, { agreement }]): Named<Agreement>[] =>
    agreement ? [[name, agreement]] : [],
  );
  return [
    ...checkTables,
    judgesSideBySide(Object.entries(judges)),
    ...Object.entries(judges).map(judgeTable),
    peopleTable(amongPeople),
    correctedTable(agents, { fromTables }),
    gradedTable(graded),
  ];
}

/** No judge of a table of verdicts decides a score, so each gets its own corrected rates. */
export function labelFileTables({ judges, amongPeople, graded }: LabelAgreement): Table[] {
  const named = Object.entries(judges);
  const perJudge = named.flatMap(([judge, agreement]) => {
    const agents = indented(agreement.agents);
    const lines: Named<Agreement>[] = [['All', agreement], ...(agents.length > 1 ? agents : [])];
    const source = named.length > 1 ? `, from ${judge}` : '';
    return [judgeTable([judge, agreement]), correctedTable(lines, { source })];
  });
  return withRows([judgesSideBySide(named), ...perJudge, peopleTable(amongPeople), gradedTable(graded)]);
}
