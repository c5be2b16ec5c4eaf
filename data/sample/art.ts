import { html as svg, type Markup } from '../../util/markup.ts';
import type { Thing } from './catalogue.ts';

/** Each stands on the origin and fits within 120 by 150. It is filled with the thing's colour. */
const BODIES: Record<Thing['shape'], Markup> = {
  tin: svg`<path d="M-58-128v120q58 16 116 0v-120z"/><path d="M40-128v123l18-3v-120z" fill="#0003"/>
    <path d="M-60-136v14q60 16 120 0v-14z" fill="#aeb4b9"/><ellipse cy="-136" rx="60" ry="9" fill="#d3d8dc"/>`,
  box: svg`<path d="M-58 0v-136l10-12h106v136L52 0z"/><path d="M52 0v-136l6-12v136z" fill="#0005"/>
    <path d="M-58-136l10-12h106l-6 12z" fill="#fff5"/><path d="M-58-22q28-14 55 0t55 0V0H-58z" fill="#fff3"/>`,
  jar: svg`<path d="M-44-130q-14 8-14 26v88q0 16 18 16h80q18 0 18-16v-88q0-18-14-26z"/>
    <rect x="-48" y="-146" width="96" height="20" rx="5" fill="#c9a648"/>
    <path d="M-46-112q2-7 9-10" stroke="#fff8" stroke-width="4" stroke-linecap="round" fill="none"/>`,
  cup: svg`<path d="M-61-130L-50-4q50 9 100 0l11-126z"/><path d="M-61-130h122l-1 9H-60z" fill="#0003"/>
    <path d="M-64-129v-9h8l4-10H52l4 10h8v9z" fill="#3a3330"/>`,
  book: svg`<path d="M-54-148H58V-4H-54z" fill="#e9e1cd"/><rect x="-60" y="-144" width="114" height="144" rx="3"/>
    <path d="M-60-144h7V0h-7z" fill="#0004"/><path d="M-40-124h80M-40-20h80" stroke="#e6c978" stroke-width="2"/>`,
  packet: svg`<path d="M-54-146H54q8 70 2 146H-56q-6-76 2-146z"/><path d="M-54-146H54l1 14H-55z" fill="#0003"/>
    <path d="M0-6q-22-2-24-20q20 0 24 20q4-20 24-20q-2 18-24 20" fill="#fff6"/>`,
};

/** The same drawing serves the clips and the sites, so that a thing can be matched by eye. */
export function thingArt({ shape, colour, name, variant, smallPrint }: Thing): Markup {
  const centre = shape === 'box' ? -3 : 0;
  return svg`<g fill="${colour}">${BODIES[shape]}</g>
    <g transform="translate(${centre})" font-family="Liberation Sans,Arial,Helvetica,sans-serif" text-anchor="middle">
      <rect x="-51" y="-106" width="102" height="66" rx="7" fill="#fffaf0"/>
      <text y="-77" font-size="19" font-weight="bold" fill="#211d1a">${name}</text>
      <text y="-55" font-size="15" fill="#211d1a">${variant}</text>${smallPrint && svg`<text y="-44" font-size="4.5">${smallPrint}</text>`}
    </g>`;
}
