import type { SiteKind, Thing } from '../catalogue.ts';

/** A family of look-alikes: each of a few invented names comes in every variant. */
export interface Theme {
  kind: SiteKind;
  /** How the sites file it. */
  category: string;
  /** What the wearer calls one of them. */
  noun: string;
  shape: Thing['shape'];
  variants: string[];
  /** A site has an entry for each of these, for each thing. Only the first is ever asked for. */
  editions?: string[];
}

// oxfmt-ignore
export const THEMES: Theme[] = [
  { kind: 'shop', category: 'Tea', noun: 'tea', shape: 'tin', variants: ['Jasmine', 'Peppermint', 'Chamomile'] },
  { kind: 'shop', category: 'Cereal', noun: 'cereal', shape: 'box', variants: ['Oat Flakes', 'Corn Puffs', 'Rice Pops'] },
  { kind: 'shop', category: 'Jam', noun: 'jam', shape: 'jar', variants: ['Smooth', 'Chunky', 'Low Sugar'] },
  { kind: 'video', category: 'Board games', noun: 'board game', shape: 'box', variants: ['Harbours', 'Castles', 'Railways'], editions: ['tutorial', 'review'] },
  { kind: 'video', category: 'Films', noun: 'film', shape: 'book', variants: ['Rising', 'Returns', 'Forever'], editions: ['trailer', 'interview'] },
  { kind: 'encyclopedia', category: 'Books', noun: 'book', shape: 'book', variants: ['Letters', 'Voyages', 'Sonnets'] },
  { kind: 'encyclopedia', category: 'Seed varieties', noun: 'seed variety', shape: 'packet', variants: ['Tomato', 'Radish', 'Pumpkin'] },
  { kind: 'maps', category: 'Coffee bars', noun: 'coffee cup', shape: 'cup', variants: ['Old Town', 'Riverside', 'Station'] },
  { kind: 'maps', category: 'Bakeries', noun: 'bakery bag', shape: 'packet', variants: ['Hillside', 'Market', 'Harbour'] },
  { kind: 'forum', category: 'Cameras', noun: 'camera', shape: 'box', variants: ['Compact', 'Action', 'Instant'], editions: ['battery life', 'firmware update'] },
];

/** By the names that an instruction uses for them. */
export const COLOURS = {
  red: '#c8372d',
  blue: '#2a62b8',
  green: '#2f8a4a',
  yellow: '#e3b417',
  purple: '#7844a8',
  black: '#2b2b30',
};
