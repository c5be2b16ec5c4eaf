import { html as svg, type Markup } from '../../../util/markup.ts';
import { type Random, shuffled } from '../../../util/random.ts';
import type { Span } from '../../tasks/task.ts';
import { thingArt } from '../art.ts';
import type { Thing } from '../catalogue.ts';
import { between, cyclic } from './chance.ts';
import type { Family } from './entries.ts';

export const CLIP_SECONDS = 12;
const FIRST_REACH = 0.6;
const PICK_SECONDS = 3.7;

/** What happens in one clip: four look-alikes stand on a table, and a hand picks up three of them in turn. */
export interface Scene {
  /** From left to right. */
  things: Thing[];
  /** In order. Each span runs from reaching for the thing to letting go of it. */
  picks: (Span & { thing: Thing })[];
  /** From 0 to 1: chooses the room, the sleeve and the sway of the head. */
  look: number;
}

/** Two names in two variants, so that neither line of a label is enough. Every thing is as likely as any other. */
export function drawScene({ rows, theme }: Family, random: Random): Scene {
  const [row, column] = [between(0, rows.length - 1, random), between(0, theme.variants.length - 1, random)];
  const chosen = [row, row + 1].flatMap((r) => [column, column + 1].map((c) => cyclic(cyclic(rows, r), c)));
  const picks = shuffled(chosen, random)
    .slice(0, 3)
    .map((thing, turn) => {
      const start = FIRST_REACH + turn * PICK_SECONDS;
      return { thing, start, end: start + PICK_SECONDS };
    });
  return { things: shuffled(chosen, random), picks, look: random() };
}

const FRAME = { width: 800, height: 450 };

/** Where a thing's foot is, and how near it is to the eye. */
interface Pose {
  x: number;
  y: number;
  scale: number;
  tilt: number;
}

const HAND_AWAY: Pose = { x: 720, y: 760, scale: 1.7, tilt: 12 };
const WALLS = ['#b9c4bd', '#c9bba6', '#aebccb', '#c7b3ae'];
const WOODS = ['#a9764a', '#8d6242', '#b58a58'];
const SKINS = ['#d9a17c', '#a86f4c', '#e5b596', '#7d5138', '#c68b62'];
const SLEEVES = ['#3f5873', '#5c6650', '#70454a', '#4a4a55'];

const onTable = (slot: number): Pose => ({ x: 160 + slot * 160, y: 268 + (slot % 2) * 14, scale: 0.92, tilt: 0 });
const placed = ({ x, y, scale, tilt }: Pose): string => `translate(${x} ${y}) rotate(${tilt}) scale(${scale})`;
const styleOf = (choices: string[], scene: Scene): string => cyclic(choices, Math.floor(scene.look * 600));

function blend(from: Pose, to: Pose, share: number): Pose {
  const mix = (key: keyof Pose): number => from[key] + (to[key] - from[key]) * share;
  return { x: mix('x'), y: mix('y'), scale: mix('scale'), tilt: mix('tilt') };
}

/** Eases from 0 to 1 over `length` seconds, and is 0 before them. */
function ease(seconds: number, length: number): number {
  const share = Math.min(1, Math.max(0, seconds / length));
  return share * share * (3 - 2 * share);
}

/** The hand reaches, lifts the thing to the eye, holds it there, and does the same backwards. */
function handAt(scene: Scene, time: number): { slot: number; lifted: number; hand: Pose; attention: number } {
  const pick = scene.picks.find(({ start, end }) => time >= start && time < end);
  if (!pick) return { slot: -1, lifted: 0, hand: HAND_AWAY, attention: 0 };
  const slot = scene.things.indexOf(pick.thing);
  const fromEdge = Math.min(time - pick.start, pick.end - time);
  const pace = (0.5 * (pick.end - pick.start)) / PICK_SECONDS;
  const [reached, lifted] = [ease(fromEdge, pace), ease(fromEdge - pace, pace)];
  const atEye = { x: 340 + slot * 30, y: 392 + 4 * Math.sin(time * 2.3), scale: 2.1, tilt: Math.sin(time * 1.9) };
  return { slot, lifted, hand: blend(blend(HAND_AWAY, onTable(slot), reached), atEye, lifted), attention: reached };
}

function room(scene: Scene): Markup {
  const planks = [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((n) => `M${400 + n * 115} 170L${400 + n * 230} 520`).join('');
  const tiles = Array.from({ length: 15 }, (_, n) => `M${n * 70 - 90}-60V170`).join('');
  return svg`<linearGradient id="light" x2="0" y2="1"><stop stop-color="#0005"/><stop offset=".4" stop-color="#0000"/></linearGradient>
    <path d="M-90-60H890V170H-90z" fill="${styleOf(WALLS, scene)}"/>
    <path d="${tiles}M-90 30H890M-90 100H890" stroke="#fff3" stroke-width="2"/>
    <g transform="translate(${60 + scene.look * 300})">
      <path d="M0-60h260V92H0z" fill="#a9cde6" stroke="#ddd8cf" stroke-width="10"/>
      <path d="M5 87V60q40-34 80-6q50-44 100-4q36-18 70 4v33z" fill="#8bb08a"/>
      <path d="M130-60V92M-14 98h288" stroke="#ddd8cf" stroke-width="10"/>
    </g>
    <path d="M-90 170H890V520H-90z" fill="${styleOf(WOODS, scene)}"/>
    <path d="${planks}" stroke="#0002" stroke-width="2"/><path d="M-90 170H890V520H-90z" fill="url(#light)"/>
    <g transform="translate(742 196)">
      <path d="M0-44q-48-30-34-76q34 22 34 76q-14-66 10-100q16 50-10 100q16-52 50-58q-6 44-50 58" fill="#4d7d4b"/>
      <path d="M-28-48h56L20 0h-40z" fill="#b5623f"/>
    </g>
    <g transform="translate(96 392)">
      <ellipse cy="7" rx="104" ry="42" fill="#0002"/><ellipse rx="102" ry="42" fill="#cfd3d2"/>
      <ellipse cy="3" rx="68" ry="26" fill="#bfc4c4"/>
    </g>`;
}

/** A right hand, in two layers: the fingers go behind the thing and the thumb in front of it. */
function handLayers(scene: Scene): { back: Markup; front: Markup } {
  const skin = styleOf(SKINS, scene);
  const fingers = [-92, -72, -52, -33].map((y, n) => {
    const finger = `M30 ${y}Q${74 - n} ${y - 4} 84 ${y / 2 + 14}`;
    return svg`<path d="${finger}" stroke="#0004" stroke-width="21"/><path d="${finger}" stroke="${skin}" stroke-width="19"/>`;
  });
  return {
    back: svg`<g fill="none" stroke-linecap="round">${fingers}</g>`,
    front: svg`<path d="M72-44q22-8 26 16q4 24 14 48l40 62-58 34-34-78q-22-14-30-36L8-18q-8-12 2-17q9-3 20 3l24 14q14 0 18-26z" fill="${skin}"/>
      <path d="M9-29q5-4 13 2l-4 8q-10-4-9-10" fill="#fff5"/><path d="M54-18q14 6 18 24" stroke="#0002" stroke-width="2" fill="none"/>
      <path d="M62 62l66-36L420 420l-170 90z" fill="${styleOf(SLEEVES, scene)}"/><path d="M62 62l66-36 9 12-68 38z" fill="#0003"/>`,
  };
}

/** What the wearer sees at `time`, as an SVG document. */
export function frameSvg(scene: Scene, time: number): string {
  const { slot, lifted, hand, attention } = handAt(scene, time);
  const sway = (speed: number): number => Math.sin(time * speed + scene.look * 40 * speed);
  const turn = 9 * sway(0.9) + 3 * sway(2.7) - (slot - 1.5) * 16 * attention;
  const head = `translate(${turn} ${6 * sway(1.3) + 2 * sway(3.4)}) rotate(${1.3 * sway(0.7)} 400 225)`;
  const standing = scene.things.map((thing, index) => {
    const shadow = svg`<ellipse cx="8" cy="-2" rx="70" ry="13" opacity="${index === slot ? 0.25 * (1 - lifted) : 0.25}"/>`;
    const isHeld = index === slot && attention === 1;
    return svg`<g transform="${placed(onTable(index))}">${shadow}${!isHeld && thingArt(thing)}</g>`;
  });
  const { back, front } = handLayers(scene);
  const held = attention === 1 && thingArt(cyclic(scene.things, slot));
  return svg`<svg xmlns="http://www.w3.org/2000/svg" width="${FRAME.width}" height="${FRAME.height}">
    <g transform="${head}">${room(scene)}${standing}<g transform="${placed(hand)}">${back}${held}${front}</g></g>
  </svg>`.toString();
}
