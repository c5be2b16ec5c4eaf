import type { Agreement } from '../stats/agreement.ts';
import type { TableAgreement } from '../compare/compareLabelFiles.ts';
import {
  correctedTable,
  gradedAgreementTables,
  judgesSideBySide,
  judgeTable,
  peopleTables,
} from '../tables/agreementTables.ts';
import { textTables } from './columns.ts';

export function renderAgreement({ judges, amongPeople, graded }: TableAgreement): string {
  const named = Object.entries(judges);
  const perJudge = named.flatMap(([judge, agreement]) => {
    const agents = Object.entries(agreement.agents).map(([agent, each]): [string, Agreement] => [`  ${agent}`, each]);
    const corrected = correctedTable([['All', agreement], ...(agents.length > 1 ? agents : [])]);
    if (named.length > 1) corrected.title += `, from ${judge}`;
    return [judgeTable(judge, agreement), corrected];
  });
  return textTables([
    ...judgesSideBySide(judges),
    ...perJudge,
    ...peopleTables(amongPeople),
    ...gradedAgreementTables(graded),
  ]);
}

/** The first judge's figures stand at the top. A table of several judges also gets each one's under `judges`. */
export function agreementJson({ judges, amongPeople, graded }: TableAgreement): string {
  const [first, ...others] = Object.entries(judges);
  const several = others.length > 0 && { judge: first?.[0], judges };
  return JSON.stringify({ ...first?.[1], amongPeople, graded, ...several }, null, 2);
}
