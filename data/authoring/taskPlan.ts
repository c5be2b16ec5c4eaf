import { domainNamed, PAPER_SITES, siteTag, type Domain } from '../tasks/dataset/sites.ts';
import { InputError } from '../../util/errors.ts';
import { quoted } from '../tasks/table/index.ts';
import { DOMAINS } from '../tasks/task.ts';

/** What kind of tasks to write. */
export interface TaskPlan {
  sites: { name: string; domain?: Domain }[];
  mix: { domain: Domain; weight: number }[];
  tasksPerVideo: number;
}

/** The official dataset's tasks in each domain. */
const PAPER_MIX: Record<Domain, number> = {
  'E-Commerce': 230,
  'Media Retrieval': 132,
  'Knowledge Lookup': 92,
  'Local / Maps': 31,
  Others: 15,
};

/** `a=1, b` as `[['a', '1'], ['b']]`. */
function pairsIn(list: string, flag: string): string[][] {
  const items = list.split(/[,;\n]/).filter((item) => item.trim());
  if (items.length === 0) throw new InputError(`${flag} is empty. Give a list, or leave the option out.`);
  return items.map((item) => item.split('=').map((part) => part.trim()));
}

function requireDomain(name: string, flag: string): Domain {
  const domain = domainNamed(name);
  if (!domain) throw new InputError(`${flag}: ${quoted(name)} is not a domain. Use ${DOMAINS.join(', ')}.`);
  return domain;
}

function readSites(list: string): TaskPlan['sites'] {
  return pairsIn(list, '--sites').map(([name = '', domain]) => ({
    name,
    domain: domain
      ? requireDomain(domain, '--sites')
      : PAPER_SITES.find((site) => siteTag(site.name) === siteTag(name))?.domain,
  }));
}

function readMix(list: string): TaskPlan['mix'] {
  const mix = pairsIn(list, '--mix').map(([name = '', share = '1']) => {
    const weight = Number(share.replace(/%$/, ''));
    if (Number.isFinite(weight) && weight >= 0) return { domain: requireDomain(name, '--mix'), weight };
    throw new InputError(`--mix: ${quoted(share)} is not a weight. Write it as "e-commerce=3,knowledge=1".`);
  });
  if (mix.every(({ weight }) => weight === 0)) throw new InputError('--mix: give one domain a weight above 0.');
  return mix.filter(({ weight }) => weight > 0);
}

/** By default the paper's sites, and its mix over the domains that the sites can serve. */
export function readTaskPlan(options: { sites?: string; mix?: string; tasks: number }): TaskPlan {
  const sites = options.sites === undefined ? PAPER_SITES : readSites(options.sites);
  const isServed = (domain: Domain): boolean => sites.some((site) => (site.domain ?? domain) === domain);
  const paperMix = DOMAINS.filter(isServed).map((domain) => ({ domain, weight: PAPER_MIX[domain] }));
  const mix = options.mix === undefined ? paperMix : readMix(options.mix);
  const unserved = mix.find(({ domain }) => !isServed(domain));
  if (unserved) throw new InputError(`--mix asks for ${unserved.domain}, but --sites has no site for it. Add one.`);
  return { sites, mix, tasksPerVideo: options.tasks };
}

/** The domains that bring a dataset which holds `have` nearest to the mix, by the Sainte-Laguë method. */
export function nextDomains({ mix, tasksPerVideo }: TaskPlan, have: Domain[]): Domain[] {
  const shares = mix.map((share) => ({ ...share, count: have.filter((domain) => domain === share.domain).length }));
  return Array.from({ length: tasksPerVideo }).flatMap(() => {
    const [neediest] = shares.toSorted((a, b) => b.weight / (b.count + 0.5) - a.weight / (a.count + 0.5));
    if (!neediest) return [];
    neediest.count++;
    return neediest.domain;
  });
}
