import { quoted } from '../table/index.ts';
import { CLUE_REMEDY, listProblems, unreadClues, type TaskRow } from './rows.ts';

function clueNotices(rows: TaskRow[]): string[] {
  const lines = [
    ...unreadClues(rows).map((each) => `${each} Its clue is the whole video.`),
    ...rows.flatMap(({ task, place, doubtful }) =>
      doubtful ? `${place}, task ${task.id}: ${quoted(doubtful)} in visual_clues is not taken as a time.` : [],
    ),
  ];
  return lines.length === 0 ? [] : [...listProblems(lines).split('\n'), CLUE_REMEDY];
}

/** Czech or Turkish in its own Windows encoding reads as Western text with other accents. Only a person can tell. */
function encodingNotices(rows: TaskRow[]): string[] {
  const words = rows
    .flatMap(({ task, isEncodingGuessed }) => (isEncodingGuessed && task.instruction.match(/\p{L}+/gu)) || [])
    .filter((word) => /\P{ASCII}/u.test(word));
  if (words.length === 0) return [];
  return [
    `The task list is not UTF-8, so it was read as Windows-1252, which gives ${quoted([...new Set(words)].join(' '))}. ` +
      'If any letter is wrong, save it as UTF-8.',
  ];
}

/** What a user should check before paying for a run. */
export function noticesOn(rows: TaskRow[]): string[] {
  return [...clueNotices(rows.filter(({ task }) => task.excluded === undefined)), ...encodingNotices(rows)];
}
