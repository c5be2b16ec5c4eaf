import { FORMAT_VERSION } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import { seededRandom } from '../../../util/random.ts';
import { formatSpan } from '../../tasks/dataset/clues.ts';
import type { DOMAINS, Goal, Span } from '../../tasks/task.ts';
import { entryPath, type Catalogue, type SampleSite, type SiteEntry, type SiteKind, type Thing } from '../catalogue.ts';
import { cyclic } from './chance.ts';
import { BRANDS, drawFamilies, drawSite, entryFor } from './entries.ts';
import { CLIP_SECONDS, drawScene, type Scene } from './scene.ts';
import { COLOURS, THEMES, type Theme } from './themes.ts';

/** How an instruction points into a clip: words that follow "the tea", what they mean, and where that is seen. */
type Cue = (scene: Scene) => { words: string; things: Thing[]; span: Span };

function inTurn(words: string, ...turns: number[]): Cue {
  return ({ picks }) => {
    const meant = turns.map((turn) => cyclic(picks, turn));
    const span = { start: cyclic(meant, 0).start, end: cyclic(meant, -1).end };
    return { words: `that I pick up ${words}`, things: meant.map(({ thing }) => thing), span };
  };
}

const [first, second, last] = [inTurn('first', 0), inTurn('second', 1), inTurn('last', 2)];
const firstAndLast = inTurn('first and the one that I pick up last', 0, 2);

const untouched: Cue = ({ things, picks }) => ({
  words: 'that I never touch',
  things: things.filter((thing) => picks.every((pick) => pick.thing !== thing)),
  span: { start: 0, end: CLIP_SECONDS },
});

const afterColour: Cue = (scene) => {
  const before = cyclic(scene.picks, 1);
  const colour = Object.entries(COLOURS).find(([, value]) => value === before.thing.colour)?.[0];
  const cue = inTurn(`right after the ${colour} one`, 2)(scene);
  return { ...cue, span: { start: before.start, end: cue.span.end } };
};

/** Two for each clip. The mix is fixed, so that every seed is about as hard. */
const CUES: Cue[][] = [
  [second, last],
  [first, untouched],
  [firstAndLast, second],
  [first, afterColour],
  [second, last],
  [last, first],
  [second, untouched],
  [first, last],
  [afterColour, second],
  [last, first],
];

const DOMAIN_OF: Record<SiteKind, (typeof DOMAINS)[number]> = {
  shop: 'E-Commerce',
  video: 'Media Retrieval',
  encyclopedia: 'Knowledge Lookup',
  maps: 'Local / Maps',
  forum: 'Others',
};

/** One of the sample's videos, and the site that its tasks use. */
export interface SampleClip {
  vid: string;
  scene: Scene;
  theme: Theme;
  site: SampleSite;
}

/** What to do about `subject`, and the end state that shows it done. */
function requestAndGoal(catalogue: Catalogue, clip: SampleClip, subject: string, entries: SiteEntry[]): [string, Goal] {
  const { site, theme } = clip;
  const entry = cyclic(entries, 0);
  const page: Goal = { type: 'page', path: entryPath(catalogue, site, entry) };
  const answer = (fact: string): Goal => ({ type: 'answer', text: entry.facts[fact] ?? '' });
  const byKind: Record<SiteKind, [string, Goal]> = {
    shop: [`add ${subject} to the cart, and nothing else.`, { type: 'cart', items: entries.map(({ id }) => id) }],
    video: [`open the ${theme.editions?.[0]} for ${subject}.`, page],
    encyclopedia: [`look up ${subject}. In what year was it introduced?`, answer('Year introduced')],
    maps:
      theme.shape === 'cup'
        ? [`open the page of the place named on ${subject}.`, page]
        : [`find the place named on ${subject}. What is its phone number?`, answer('Phone number')],
    forum: [`open the thread on the ${theme.editions?.[0]} of ${subject}.`, page],
  };
  return byKind[site.kind];
}

/** A row of the official layout, with the three fields that a sample adds. */
interface Row {
  id: number;
  vid: string;
  instruction: string;
  domain: string;
  visual_clues: string;
  sites: string[];
  start_url: string;
  goal: Goal;
}

function drawRows(catalogue: Catalogue, clips: SampleClip[]): Row[] {
  const cued = clips.flatMap((clip, index) => cyclic(CUES, index).map((cue) => ({ clip, ...cue(clip.scene) })));
  return cued.map(({ clip, words, things, span }, id) => {
    const { vid, site, theme } = clip;
    const entries = things.map((thing) => entryFor(thing, site, theme));
    const [request, goal] = requestAndGoal(catalogue, clip, `the ${theme.noun} ${words}`, entries);
    return {
      id,
      vid,
      instruction: `On ${site.name}, ${request}`,
      domain: DOMAIN_OF[site.kind],
      visual_clues: formatSpan({ start: Math.floor(span.start), end: Math.ceil(span.end) }),
      sites: [site.name],
      start_url: `/${catalogue.mount}/`,
      goal,
    };
  });
}

export interface Sample {
  catalogue: Catalogue;
  clips: SampleClip[];
  rows: Row[];
}

/** Draws the whole sample except its pictures. A seed gives the same sample on every machine. */
export function drawSample(seed: number): Sample {
  const random = seededRandom(seed);
  const families = drawFamilies(THEMES, random);
  const sites = BRANDS.map((brand) => drawSite(brand, families, random));
  const catalogue: Catalogue = { formatVersion: FORMAT_VERSION, mount: `sample-${seed}`, sites };
  const clips = sites.flatMap((site) =>
    families
      .filter(({ theme }) => theme.kind === site.kind)
      .map((family) => {
        const { theme } = family;
        return { vid: hashOf([seed, theme.category]), scene: drawScene(family, random), theme, site };
      }),
  );
  return { catalogue, clips, rows: drawRows(catalogue, clips) };
}
