import { authoringPath, readDrafts } from '../data/authoring/drafts.ts';
import type { Generation } from '../data/authoring/generate.ts';
import type { Segment } from '../data/authoring/recordings.ts';
import { REJECTION_RULES, type VideoDrafts } from '../data/authoring/records.ts';
import { formatTime } from '../data/tasks/ego2web/clues.ts';
import { displayPath } from '../util/files.ts';
import { oneLine, shellWord } from '../util/names.ts';
import { readUsage, totalUsage } from '../data/run/ledger.ts';
import { DOMAINS } from '../data/tasks/task.ts';
import { connectionFor } from '../models/connection.ts';
import type { Model } from '../models/model.ts';
import { dollars, plural } from '../reporters/format.ts';

const destination = ({ id }: Model): string => `${id} at ${new URL(connectionFor(id).url).host}`;

/** Footage shows people's homes and faces, so this is said before any of it leaves the machine. */
export function footageNotice(segments: Segment[], { visionModel, textModel }: Generation): string {
  const seconds = segments.reduce((total, { span }) => total + span.end - span.start, 0);
  const videos = plural(new Set(segments.map(({ recording }) => recording)).size, 'video');
  const form = visionModel.acceptsVideo ? 'with its sound' : 'as frames';
  return (
    `The footage of ${videos} (${formatTime(Math.round(seconds))}) will be sent ${form} to ${destination(visionModel)}.\n` +
    `Location tags and other metadata are removed first. Its captions go to ${destination(textModel)}.`
  );
}

export function describeSegment({ label }: Segment, result: VideoDrafts | Error): string {
  if (result instanceof Error) return `  failed      ${label}: ${oneLine(result.message, 400)}`;
  if (result.unsuitable) return `  unsuitable  ${label}: ${oneLine(result.unsuitable, 200)}`;
  const kept = result.drafts.filter(({ rejection }) => !rejection).length;
  return `  drafted     ${label}: kept ${kept} of ${result.drafts.length}`;
}

/** `a 2, b 1`, leaving out names that do not occur. */
function tally(names: readonly string[], occurrences: (string | undefined)[]): string {
  const counts = names.map((name) => ({ name, count: occurrences.filter((each) => each === name).length }));
  return counts.flatMap(({ name, count }) => (count > 0 ? `${name} ${count}` : [])).join(', ') || 'none';
}

/** Sums up the whole folder, earlier runs included. */
export function describeFolder(out: string): string {
  const drafts = readDrafts(out);
  const kept = drafts.filter(({ rejection }) => !rejection);
  const waiting = kept.filter(({ review }) => !review).length;
  const { calls, usd } = totalUsage(readUsage([authoringPath(out)]));
  const dir = displayPath(out);
  const domains = kept.map(({ domain }) => domain);
  const brokenRules = drafts.map(({ rejection }) => rejection?.rule);
  return [
    '',
    `${dir} holds ${plural(drafts.length, 'draft')}, of which ${kept.length} passed screening.`,
    `  Passed:   ${tally(DOMAINS, domains)}`,
    `  Rejected: ${tally(REJECTION_RULES, brokenRules)}`,
    `  Cost:     ${dollars(usd)} for ${plural(calls, 'model call')}`,
    ...(waiting > 0 ? [`Review the ${waiting} unverified with: npx ego2web verify ${shellWord(dir)}`] : []),
  ].join('\n');
}
