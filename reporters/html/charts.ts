import { html, type Content, type Markup } from '../../util/markup.ts';
import { describeJudge } from '../../data/run/attempt.ts';
import { OUTCOMES } from '../../data/run/results.ts';
import { benchmarksIn } from '../benchmarks.ts';
import { distinct, dotted, integer, listed, percent, range } from '../format.ts';
import { scoredCount, type Score } from '../stats/score.ts';
import { firstTryRemark } from '../summary/caveats.ts';
import { byDomain, ranked, type AgentSummary, type Summary } from '../summary/summary.ts';
import { card, headedRow, pill, tasksAddress } from './components.ts';

/** A rate on a scale from 0 to 100%, with its interval as a whisker. */
function bar({ successRate: rate, interval }: Score): Markup {
  const whisker = interval && html`<i style="left:${percent(interval[0])};right:${percent(1 - interval[1])}"></i>`;
  const title = interval ? `${percent(rate)}, 95% interval ${range(interval)}` : percent(rate);
  return html`<span class="bar" title="${title}"><b style="width:${percent(rate ?? 0)}"></b>${whisker}</span>`;
}

function leaderboardRow([name, agent]: [string, AgentSummary]): Markup {
  const { provenance, agreement, blocked, subset } = agent;
  const { corrected } = agreement ?? {};
  const setup = [provenance.model ?? provenance.agent, provenance.perception, subset && `a subset of ${agent.tasks}`];
  const counts = OUTCOMES.filter((outcome) => agent[outcome] > 0).map((outcome) => {
    const label = pill(outcome, `${integer(agent[outcome])} ${outcome}`);
    return html`<a href="${tasksAddress({ agent: name, outcome })}">${label}</a>`;
  });
  const asides = [
    firstTryRemark(agent),
    blocked > 0 && `${percent(agent.successRateWithoutBlocked)} without blocked`,
    corrected && `${percent(corrected.successRate)} corrected by human labels (${range(corrected.interval)})`,
  ];
  const judges = listed(provenance.judges.map((judge) => describeJudge(judge).replace(/^the judge /, '')));
  return html`<div class="leader">
    <div>
      <strong>${name}</strong>
      ${!agent.complete && pill('error', 'partial')}<small>${dotted(setup)}</small>${judges && html`<small>judged by ${judges}</small>`}
    </div>
    <div class="rate"><strong>${percent(agent.successRate)}</strong><small>${range(agent.interval)}</small></div>
    <div>
      ${bar(agent)}
      <div class="counts">${counts}<small>${dotted(asides)}</small></div>
    </div>
  </div>`;
}

export function leaderboard(summary: Summary): Markup {
  const ticks = [0, 25, 50, 75, 100].map((tick) => html`<span>${tick}%</span>`);
  return html`<div class="card leaderboard">
    <div class="leader scale">
      <span>Agent</span><span class="rate">Success, 95% interval</span>
      <div>${ticks}</div>
    </div>
    ${ranked(summary).map(leaderboardRow)}
  </div>`;
}

const MAX_AGENTS_PER_ROW = 4;

function labelledBar(score: Score): Markup {
  const figures = html`<span>${percent(score.successRate)}</span><small>${score.passed}/${scoredCount(score)}</small>`;
  return html`<div class="reading">${bar(score)}${figures}</div>`;
}

/** A bar for each group and agent. Agents stand side by side, in as many even bands as they need. */
function scoreChart(summary: Summary, title: string, field: 'domains' | 'sites', groups: string[]): Content {
  if (groups.length === 0) return false;
  const agents = ranked(summary);
  const bands = Math.ceil(agents.length / MAX_AGENTS_PER_ROW);
  const abreast = Math.ceil(agents.length / bands);
  const rows = Array.from({ length: bands }, (_, band) => {
    const members = agents.slice(band * abreast, (band + 1) * abreast);
    const names = members.map(([name]) => html`<th>${name}</th>`);
    const cells = (group: string): Content =>
      members.map(([name, agent]) => {
        const reading = Object.hasOwn(agent[field], group) && labelledBar(agent[field][group]!);
        return html`<td data-label="${agents.length > 1 && name}">${reading}</td>`;
      });
    return [agents.length > 1 && headedRow('', names, 'names'), groups.map((group) => headedRow(group, cells(group)))];
  });
  const table = html`<table class="bars" style="--abreast:${abreast}">
    ${rows}
  </table>`;
  return card(title, html`<div class="scroll">${table}</div>`);
}

export function breakdown(summary: Summary): Content {
  const agents = Object.values(summary.agents);
  const domainNames = distinct(agents.flatMap((agent) => Object.keys(agent.domains))).sort(byDomain);
  const bySize = agents.flatMap((agent) => Object.entries(agent.sites)).sort(([, a], [, b]) => b.total - a.total);
  // A chart that covers several benchmarks uses the words of the first.
  const title = `Success by ${benchmarksIn(summary)[0]?.groupName}${agents.length > 1 ? ' and agent' : ''}`;
  const domains = scoreChart(summary, title, 'domains', domainNames);
  const sites = scoreChart(summary, 'Success by site', 'sites', distinct(bySize.map(([site]) => site)));
  return agents.length > 1 ? [domains, sites] : html`<div class="columns">${domains}${sites}</div>`;
}
