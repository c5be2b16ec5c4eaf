import { z } from 'zod';
import { guided } from '../../models/guide.ts';
import type { Action, Observation } from '../browser/actions.ts';

interface MoveKind {
  help: string;
  needs?: ('ref' | 'text')[];
}

const MOVES = {
  answer: { help: 'end the task; text is what the user asked for, or why it could not be done', needs: ['text'] },
  click: { help: 'click ref', needs: ['ref'] },
  search: { help: 'replace the contents of the field ref with text, and press Enter', needs: ['ref', 'text'] },
  type: { help: 'the same, without pressing Enter', needs: ['ref', 'text'] },
  select: { help: 'choose the option named text in the list ref', needs: ['ref', 'text'] },
  navigate: { help: 'open the URL in text', needs: ['text'] },
  scroll_down: { help: 'scroll the page, or the area around ref' },
  scroll_up: { help: 'the same, upwards' },
  read: { help: "get the page's text, also off screen; with text, from where those words appear" },
  back: { help: 'go to the previous page' },
  press: { help: 'press the key in text, such as Escape or Control+A', needs: ['text'] },
  hover: { help: 'hold the pointer over ref', needs: ['ref'] },
  switch_tab: { help: 'go to the tab whose number is in text', needs: ['text'] },
  wait: { help: 'give the page two seconds' },
  search_history: { help: "search the user's browsing history for text", needs: ['text'] },
} satisfies Record<string, MoveKind>;

export type MoveName = keyof typeof MOVES;

/** One flat object: small models and every provider's structured output handle it better than a union. */
export interface Move {
  thought: string;
  note: string | null;
  action: MoveName;
  ref: string | null;
  text: string | null;
}

export function moveNames({ withHistory }: { withHistory: boolean }): MoveName[] {
  const names = Object.keys(MOVES) as MoveName[];
  return names.filter((name) => withHistory || name !== 'search_history');
}

export function describeMoves(names: MoveName[]): string {
  return names.map((name) => `- ${name}: ${MOVES[name].help}`).join('\n');
}

/** A small model can ramble until its tokens run out. `text` has no bound, as an answer must not be cut. */
const remark = guided(z.string(), { maxLength: 1000 });

/** Left free, a small model writes an address there, or makes a reference up. A `read` adds those off screen. */
function referenceIn({ snapshot, result = '' }: Observation): z.ZodString {
  const refs = new Set((snapshot + result).match(/(?<=\[ref=)\w+(?=\])/g));
  return refs.size > 0 ? guided(z.string(), { enum: [...refs] }) : z.string();
}

export function moveSchema(names: MoveName[], observation: Observation): z.ZodType<Move> {
  return z
    .object({
      thought: remark,
      note: remark.nullable(),
      action: z.enum(names),
      ref: referenceIn(observation).nullable(),
      text: z.string().nullable(),
    })
    .superRefine((move, context) => {
      const kind: MoveKind = MOVES[move.action];
      for (const field of (kind.needs ?? []).filter((name) => move[name] === null)) {
        context.addIssue({ code: 'custom', path: [field], message: `"${move.action}" needs ${field}` });
      }
    });
}

/** Keeps the last lines of one screen in sight on the next. */
const SCROLL_SHARE = 0.8;

export function toAction(
  name: Exclude<MoveName, 'answer' | 'search_history'>,
  move: Pick<Move, 'ref' | 'text'>,
  { viewport }: Observation,
): Action {
  const target = { ref: move.ref ?? '' };
  const text = move.text ?? '';
  switch (name) {
    case 'click':
    case 'hover':
      return { type: name, target };
    case 'search':
    case 'type':
      return { type: 'type', target, text, clear: true, submit: name === 'search' };
    case 'select':
      return { type: 'select', target, option: text };
    case 'navigate':
      return { type: 'navigate', url: text };
    case 'scroll_down':
    case 'scroll_up': {
      const dy = Math.round(viewport.height * SCROLL_SHARE) * (name === 'scroll_up' ? -1 : 1);
      return { type: 'scroll', target: move.ref ? target : undefined, dx: 0, dy };
    }
    case 'read':
      return { type: 'read', find: text || undefined };
    case 'back':
      return { type: 'back' };
    case 'press':
      return { type: 'press', keys: text };
    case 'switch_tab':
      return { type: 'switchTab', index: Number(text) };
    case 'wait':
      return { type: 'wait', seconds: 2 };
  }
}
