import { majority } from '../../data/run/labels/majority.ts';
import { count, mean, perGroup, ratio, sum } from './basics.ts';
import { confusionOf, type Confusion } from './confusion.ts';
import { correctionOf, type Correction, type Judged } from './corrected.ts';
import type { GradedAgreement } from './gradedAgreement.ts';

/** One episode as a judge and some people saw it. Either side may be absent. */
export interface VerdictAndVotes {
  agent: string;
  domain?: string;
  taskId?: string;
  video?: string;
  verdict?: boolean;
  votes: boolean[];
}

export type Agreement = Confusion &
  Correction & {
    /** Episodes with a verdict, labelled or not, and the judge's own rate over them. */
    judged: number;
    judgeSuccessRate: number | null;
    /** Left out of `n`: a verdict without a label, a label without a verdict, and people evenly split. */
    unlabelled: number;
    withoutVerdict: number;
    ties: number;
  };

export type JudgeAgreement = Agreement & {
  /** The paper's figure: the agreement rate for each agent, averaged. */
  meanOverAgents: number | null;
  agents: Record<string, Agreement>;
  domains: Record<string, Agreement>;
};

/** How far people agree with each other, on the episodes that at least two of them labelled. */
export interface PeopleAgreement {
  n: number;
  /** The chance that two people who labelled an episode said the same. */
  rate: number | null;
  /** Fleiss's, which allows different people on each episode. */
  kappa: number | null;
  ties: number;
}

/** What some human labels show, whether they come from a run or from a table. */
export interface LabelAgreement {
  amongPeople: PeopleAgreement;
  judges: Record<string, JudgeAgreement>;
  /** The scores of each judge that gives grades, against the people's grades. */
  graded?: Record<string, GradedAgreement>;
}

const isTie = (votes: boolean[]): boolean => votes.length > 0 && majority(votes) === 'tie';

/** Gives the majority's label, or undefined if there is a tie or no vote. */
export function humanLabel(votes: boolean[]): boolean | undefined {
  const label = majority(votes);
  return label === 'tie' ? undefined : label;
}

export function agreementOf(episodes: VerdictAndVotes[]): Agreement {
  const judged = episodes.flatMap(({ agent, taskId, video, verdict, votes }): Judged[] =>
    verdict === undefined ? [] : [{ agent, taskId, video, verdict, label: humanLabel(votes) }],
  );
  const pairs = judged.flatMap(({ verdict, label }) => (label === undefined ? [] : [{ verdict, reference: label }]));
  return {
    ...confusionOf(pairs),
    ...correctionOf(judged),
    judged: judged.length,
    judgeSuccessRate: mean(judged.map(({ verdict }) => Number(verdict))),
    unlabelled: count(episodes, ({ verdict, votes }) => verdict !== undefined && votes.length === 0),
    withoutVerdict: count(episodes, ({ verdict, votes }) => verdict === undefined && votes.length > 0),
    ties: count(episodes, ({ verdict, votes }) => verdict !== undefined && isTie(votes)),
  };
}

export function judgeAgreementOf(episodes: VerdictAndVotes[]): JudgeAgreement {
  const agents = perGroup(episodes, ({ agent }) => agent, agreementOf);
  const withDomain = episodes.filter(({ domain }) => domain !== undefined);
  return {
    ...agreementOf(episodes),
    meanOverAgents: mean(Object.values(agents).flatMap(({ rate }) => rate ?? [])),
    agents,
    domains: perGroup(withDomain, ({ domain = '' }) => domain, agreementOf),
  };
}

function shareOfAgreeingPairs(votes: boolean[]): number {
  const yes = count(votes, Boolean);
  return 1 - (2 * yes * (votes.length - yes)) / (votes.length * (votes.length - 1));
}

export function peopleAgreementOf(votesByEpisode: boolean[][]): PeopleAgreement {
  const shared = votesByEpisode.filter((votes) => votes.length > 1);
  const rate = mean(shared.map(shareOfAgreeingPairs));
  const yes = sum(shared.map((votes) => count(votes, Boolean) / votes.length)) / shared.length;
  const byChance = yes ** 2 + (1 - yes) ** 2;
  return {
    n: shared.length,
    rate,
    kappa: rate === null ? null : ratio(rate - byChance, 1 - byChance),
    ties: count(shared, isTie),
  };
}
