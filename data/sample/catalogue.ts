import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../../util/errors.ts';
import { displayPath, formatVersion, readRecord } from '../../util/files.ts';

export const CATALOGUE_FILE = 'sites.json';
const SHAPES = ['tin', 'box', 'jar', 'cup', 'book', 'packet'] as const;

const pathSegment = z.string().regex(/^[a-z0-9-]+$/);
const colour = z.string().regex(/^#[0-9a-f]{6}$/);

/** A labelled object, as it looks in a clip and on a site. */
const thingSchema = z.object({
  shape: z.enum(SHAPES),
  colour,
  name: z.string(),
  variant: z.string(),
  smallPrint: z.string().optional(),
});
export type Thing = z.infer<typeof thingSchema>;

/** A product, video, article, place or thread. */
const entrySchema = z.object({
  id: pathSegment,
  title: z.string(),
  category: z.string(),
  text: z.string(),
  /** The first also shows in lists. */
  facts: z.record(z.string(), z.string()),
  thing: thingSchema,
  /** Stand at the foot of its page. */
  sections: z.array(z.object({ heading: z.string(), text: z.string() })).optional(),
});
export type SiteEntry = z.infer<typeof entrySchema>;

const siteSchema = z.object({
  id: pathSegment,
  kind: z.enum(['shop', 'video', 'encyclopedia', 'maps', 'forum']),
  name: z.string(),
  colour,
  entries: z.array(entrySchema),
});
export type SampleSite = z.infer<typeof siteSchema>;
export type SiteKind = SampleSite['kind'];

/** All that a sample's sites show. It says nothing of tasks or goals. */
const catalogueSchema = z.object({
  formatVersion,
  /** The first segment of every path, so that one server can hold several samples. */
  mount: pathSegment,
  sites: z.array(siteSchema),
});
export type Catalogue = z.infer<typeof catalogueSchema>;

/** Reads the catalogue of a sample, given its folder or its task file. */
export function readCatalogue(sample: string): Catalogue {
  const dir = fs.statSync(sample, { throwIfNoEntry: false })?.isFile() ? path.dirname(sample) : sample;
  const file = path.join(dir, CATALOGUE_FILE);
  const catalogue = readRecord(file, catalogueSchema);
  if (catalogue) return catalogue;
  throw new InputError(`${displayPath(file)} is missing or is not JSON. Draw the sample again with "ego2web sample".`);
}

export function sitePath({ mount }: Catalogue, site: SampleSite): string {
  return `/${mount}/${site.id}/`;
}

export function entryPath(catalogue: Catalogue, site: SampleSite, entry: SiteEntry): string {
  return `${sitePath(catalogue, site)}item/${entry.id}`;
}
