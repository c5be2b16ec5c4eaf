import type { Task } from '../../tasks/task.ts';

/** The row that a trajectory belongs to, or why a likely one was not taken. */
export interface Join {
  row?: Task;
  doubt?: string;
}

/** Case, spacing and punctuation change as an instruction passes through other tools. */
function wordsOf(instruction: string): string {
  return ` ${instruction
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;
}

/**
 * Finds a trajectory's row. Tools often wrap the instruction in a prompt of their own, so holding it is enough.
 * Other benchmarks also count from 0, so an id with another instruction is no match: it would bring the wrong video.
 */
export function joinerFor(tasks: Task[]): (id: string, instruction?: string) => Join {
  const rows = tasks.map((task) => ({ task, words: wordsOf(task.instruction) }));
  return (id, instruction) => {
    const byId = tasks.find((task) => task.id === id);
    if (!instruction) return { row: byId };
    const words = wordsOf(instruction);
    const held = rows.filter((row) => words.includes(row.words));
    const exact = held.filter((row) => row.words === words);
    const matches = (exact.length > 0 ? exact : held).map(({ task }) => task);
    if (byId && matches.includes(byId)) return { row: byId };
    if (matches.length === 1) return { row: matches[0] };
    if (matches.length > 1) {
      const ids = matches.map((task) => task.id).join(', ');
      return { doubt: `Its instruction fits the rows ${ids}. Give it one of those ids.` };
    }
    return { doubt: byId && `The row ${id} has another instruction. If it is the same task, add --ids-only.` };
  };
}
