import { readFileSync } from 'node:fs';
import path from 'node:path';
import { runFfmpeg } from '../data/videos.ts';
import { scratch } from '../support/commands.ts';

/** A grid of products, as a shop's results are: each screen differs from the last. */
export const SHOP = `<style>ul { display: grid; grid-template-columns: repeat(5, 1fr) } li { height: 150px }</style><ul>${Array.from(
  { length: 500 },
  (_, n) =>
    `<li><a href="/item/${n}">Stainless steel kitchen item, model ${n}</a><p>4.5 stars, $${n}.99</p><button>Add to cart</button>`,
).join('')}</ul>`;

/** About as long as the captioner is asked to make one. */
export const CAPTION = {
  scene: 'The wearer stands at a kitchen counter, lifts a blue mug from the rack and sets it beside a steel kettle.',
  objects: ['mug', 'kettle', 'dish rack'].map((name) => ({
    name,
    colour: 'blue',
    shape: 'round',
    brand: null,
    text: null,
    state: 'clean and empty',
    interaction: 'picked up with the right hand',
  })),
};

/** A dataset in the folder `data`, of one task on a silent three-minute video. */
export function longTaskFiles(size: string, clues: string) {
  const video = path.join(scratch(), 'video.mp4');
  const encoding = '-g 5 -preset ultrafast -pix_fmt yuv420p'.split(' ');
  runFfmpeg('-f', 'lavfi', '-i', `testsrc2=s=${size}:r=1:d=180`, ...encoding, video);
  const row = { id: 0, vid: 'v', instruction: 'Find the mug on Amazon.', domain: 'E-Commerce', visual_clues: clues };
  return { 'data/ego2web.json': JSON.stringify([row]), 'data/ego2web_video/v.mp4': readFileSync(video) };
}
