import { FORMAT_VERSION } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import { seededRandom } from '../../../util/random.ts';
import type { Catalogue } from '../catalogue.ts';
import { BRANDS, drawFamilies, drawSite } from './entries.ts';
import { drawScene } from './scene.ts';
import { type SampleClip, drawRows, type Row } from './tasks.ts';
import { THEMES } from './themes.ts';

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
