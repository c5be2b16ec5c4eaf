import { majority } from '../../data/labels/majority.ts';
import { count, mean, perGroup, ratio, sum } from './basics.ts';
import { confusionOf, type Confusion } from './confusion.ts';
import { correctionOf, type Correction, type Judged } from './corrected.ts';

/** One episode as a judge and some people saw it. Either side may be absent. */
export interface Rated {
  agent: string;
  domain?: string;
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

const isTie = (votes: boolean[]): boolean => votes.length > 0 && majority(votes) === 'tie';

/** The majority's label. No votes, like a tie, give none. */
export function humanLabel(votes: boolean[]): boolean | undefined {
  const label = majority(votes);
  return label === 'tie' ? undefined : label;
}

export function agreementOf(episodes: Rated[]): Agreement {
  const judged = episodes.flatMap(({ verdict, votes }): Judged[] =>
    verdict === undefined ? [] : [{ verdict, label: humanLabel(votes) }],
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

/** Under random labelling, an agent due this many labels gets none about once in 20,000 times. */
const SURELY_SKIPPED = 10;

/** No corrected rate may speak for an agent that the labelling passed over. */
function withheldIfSkipped(overall: Agreement, agents: Record<string, Agreement>): Agreement {
  const [skipped] =
    Object.entries(agents).find(
      ([, { n, judged }]) => n === 0 && (judged * overall.n) / overall.judged >= SURELY_SKIPPED,
    ) ?? [];
  if (skipped === undefined) return overall;
  return {
    ...overall,
    corrected: null,
    correctedWithheld: `${skipped} has no labels, so they are not a random sample`,
  };
}

export function judgeAgreementOf(episodes: Rated[]): JudgeAgreement {
  const agents = perGroup(episodes, ({ agent }) => agent, agreementOf);
  const withDomain = episodes.filter(({ domain }) => domain !== undefined);
  return {
    ...withheldIfSkipped(agreementOf(episodes), agents),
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
