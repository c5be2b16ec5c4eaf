import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import pLimit from 'p-limit';
import { authoringPath, readDrafts, readVideoDrafts, writeDataset } from '../../data/authoring/drafts.ts';
import { generate, settingsHashOf, videoDraftsFor, type Generation } from '../../data/authoring/generate.ts';
import { openRecordings, type Segment } from '../../data/authoring/recordings.ts';
import { REJECTION_RULES, type VideoDrafts } from '../../data/authoring/records.ts';
import { readTaskPlan } from '../../data/authoring/taskPlan.ts';
import { openLedger, readUsage, totalUsage } from '../../data/run/ledger.ts';
import { readSettings } from '../../data/settings.ts';
import { formatTime } from '../../data/tasks/dataset/clues.ts';
import { DOMAINS } from '../../data/tasks/task.ts';
import { connectionFor } from '../../models/connection.ts';
import { Meter } from '../../models/meter.ts';
import type { Model } from '../../models/model.ts';
import { createModel, requireModelId } from '../../models/providers.ts';
import { dollars, plural } from '../../reporters/format.ts';
import { rememberIn } from '../../util/cache.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { oneLine, shellWord } from '../../util/names.ts';
import { cachePath } from '../../util/paths.ts';
import { folderToWrite, wholeNumber } from '../options.ts';
import { requireModels, usdSpent } from '../spending.ts';
import { StatusLine } from '../statusLine.ts';

interface Options {
  out: string;
  model?: string;
  captionModel?: string;
  sites?: string;
  mix?: string;
  tasks: number;
  concurrency: number;
  yes?: boolean;
}

const REFRESH_MS = 500;

/** Both models are metered in the dataset folder, and share one limit on calls in flight. */
async function modelsFor(options: Options, onCall: () => void): Promise<Pick<Generation, 'textModel' | 'visionModel'>> {
  const settings = readSettings();
  const visionChoice = options.captionModel ?? settings.captionModel;
  const textId = requireModelId(options.model ?? settings.model ?? visionChoice, 'Drafting tasks');
  const visionId = requireModelId(visionChoice ?? textId, 'Drafting tasks');
  await requireModels([textId, visionId]);
  const meter = new Meter({ ledger: openLedger(authoringPath(options.out)), maxUsd: settings.maxUsd });
  const limit = pLimit(options.concurrency);
  const open = (id: string): Model => {
    const model = meter.wrap(createModel(id, { remember: rememberIn(cachePath('uploads')) }), 'authoring');
    return { ...model, generate: (request) => limit(() => model.generate(request)).finally(onCall) };
  };
  return { textModel: open(textId), visionModel: open(visionId) };
}

const destination = ({ id }: Model): string => `${id} at ${new URL(connectionFor(id).url).host}`;

/** Footage shows people's homes and faces, so this is said before any of it leaves the machine. */
function footageNotice(segments: Segment[], { visionModel, textModel }: Generation): string {
  const seconds = segments.reduce((total, { span }) => total + span.end - span.start, 0);
  const videos = plural(new Set(segments.map(({ recording }) => recording)).size, 'video');
  const form = visionModel.acceptsVideo ? 'with its sound' : 'as frames';
  return (
    `The footage of ${videos} (${formatTime(Math.round(seconds))}) will be sent ${form} to ${destination(visionModel)}.\n` +
    `Location tags and other metadata are removed first. Its captions go to ${destination(textModel)}.`
  );
}

function describeSegment({ label }: Segment, result: VideoDrafts | Error): string {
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
function describeFolder(out: string): string {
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

async function confirm(): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Send it? [y/N] ').finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new InputError('Nothing was sent.');
}

/** Says what an earlier run already did, and gives the rest. */
function segmentsLeft(segments: Segment[], generation: Generation, status: StatusLine): Segment[] {
  const stored = readVideoDrafts(generation.out);
  return segments.filter((segment) => {
    const videoDrafts = videoDraftsFor(segment, stored);
    if (!videoDrafts) return true;
    const isSame = videoDrafts.settingsHash === settingsHashOf(generation);
    const note = isSame ? 'earlier' : 'earlier, with other models or options: name a new --out to draft it again';
    status.print(`${describeSegment(segment, videoDrafts)} (${note})`);
    return false;
  });
}

async function run(videos: string[], options: Options): Promise<void> {
  const { out, concurrency } = options;
  let calls = 0;
  const generation = { out, concurrency, plan: readTaskPlan(options), ...(await modelsFor(options, () => calls++)) };
  const status = new StatusLine();
  status.update('Reading the videos...');
  const { segments, problems } = await openRecordings(videos, out).finally(() => status.clear());
  for (const problem of problems) status.print(`  failed      ${problem}`);
  if (segments.length === 0) throw new InputError('No video could be read, so nothing was drafted.');
  const left = segmentsLeft(segments, generation, status);
  if (left.length > 0) status.print(footageNotice(left, generation));
  if (left.length > 0 && process.stdin.isTTY && !options.yes) await confirm();

  await writeDataset(out);
  let [done, failed] = [0, problems.length];
  const timer = setInterval(() => {
    const cost = dollars(usdSpent(authoringPath(out)));
    status.update(`${done} of ${plural(left.length, 'clip')} done, ${plural(calls, 'model call')}, cost ${cost}`);
  }, REFRESH_MS);
  try {
    await generate(left, generation, (segment, result) => {
      done++;
      if (result instanceof Error) failed++;
      status.print(describeSegment(segment, result));
    });
  } finally {
    clearInterval(timer);
    status.print(describeFolder(out));
  }
  if (failed > 0) throw new InputError(`${failed} failed, as listed above. The same command tries only those again.`);
}

export function define(command: Command): void {
  command
    .argument('<videos...>', 'video files, or folders of them')
    .requiredOption('--out <dir>', 'the dataset folder; naming it again resumes it or adds to it', folderToWrite)
    .option('--model <id>', 'writes the tasks (default: EGO2WEB_MODEL, else the first provider with a key)')
    .option('--caption-model <id>', 'sees the footage (default: EGO2WEB_CAPTION_MODEL, else --model)')
    .option('--sites <list>', `such as "Amazon,rewe.de=e-commerce" (default: the paper's)`)
    .option('--mix <weights>', `such as "e-commerce=3,knowledge=1" (default: the paper's)`)
    .option('--tasks <n>', 'the most to draft for each clip of up to three minutes', wholeNumber(1, 99), 3)
    .option('--concurrency <n>', 'model calls at once', wholeNumber(1, 99), 8)
    .option('--yes', 'send the footage without asking')
    .addHelpText('after', '\nEGO2WEB_MAX_USD caps what the folder may cost in all.')
    .action(run);
}
