import { styleText } from 'node:util';
import type { Command } from 'commander';
import { downloadedDataset, loadDataset, requireVideos, SAMPLE_PATH } from '../../data/dataset.ts';
import { messageOf } from '../../data/errors.ts';
import { readSettings, type Settings } from '../../data/settings.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { isSetUp } from '../../models/connection.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { NO_USAGE, text } from '../../models/model.ts';
import { costOf, requirePrice } from '../../models/prices.ts';
import { createModel, requireKey } from '../../models/providers.ts';
import { redact } from '../../models/secrets.ts';
import { plural } from '../../reporters/format.ts';
import { browserVersion } from '../machine.ts';

const CALL_TIMEOUT_MS = 60_000;

async function check(name: string, work: () => Promise<string>): Promise<void> {
  const [mark, detail] = await work().then(
    (found) => [styleText('green', '✓'), found],
    (error: unknown) => {
      process.exitCode = 1;
      return [styleText('red', '✗'), messageOf(error).replaceAll('\n', `\n${' '.repeat(12)}`)];
    },
  );
  console.log(redact(`${mark} ${name.padEnd(9)} ${detail}`));
}

async function checkData({ data }: Settings): Promise<string> {
  const dataset = loadDataset(data ?? downloadedDataset('ego2web') ?? SAMPLE_PATH);
  const tasks = dataset.tasks.filter(({ excluded }) => excluded === undefined);
  await requireVideos(dataset, tasks);
  return `${dataset.name}: ${plural(tasks.length, 'task')}, each with a readable video`;
}

async function checkModel(id: string, { maxUsd, maxTaskUsd }: Settings, call: boolean): Promise<string> {
  requireKey(id);
  if (maxUsd !== undefined || maxTaskUsd !== undefined) await requirePrice(id);
  const price = costOf(id, NO_USAGE) === null ? 'its price is unknown' : 'its price is known';
  if (!call) return `${id} is set up, and was not called; ${price}`;
  const messages = [{ role: 'user' as const, parts: [text('Reply with the word OK.')] }];
  const reply = await createModel(id).generate({ messages, signal: AbortSignal.timeout(CALL_TIMEOUT_MS) });
  return `${id} answers as ${reply.reportedModel}; ${price}`;
}

async function doctor({ calls }: { calls: boolean }): Promise<void> {
  const settings = readSettings();
  // A check should report a dead server, not wait for it.
  process.env.EGO2WEB_MODEL_RETRIES ||= '0';
  await check('browser', async () => `Chromium ${await browserVersion()}`);
  await check('ffmpeg', requireFfmpeg);
  await check('data', () => checkData(settings));
  const named = [settings.model, settings.judge, settings.captionModel].flatMap((id) =>
    id === undefined || id === 'none' || id === 'auto' ? [] : [id],
  );
  const ready = Object.values(DEFAULT_MODELS).filter(isSetUp);
  for (const id of new Set([...named, ...ready])) await check('model', () => checkModel(id, settings, calls));
  const keyless = Object.entries(DEFAULT_MODELS).flatMap(([provider, id]) => (isSetUp(id) ? [] : [provider]));
  if (keyless.length > 0) console.log(`– ${'keys'.padEnd(9)} not set up: ${keyless.join(', ')}. See .env.example.`);
}

export function define(command: Command): void {
  command.option('--no-calls', 'do not send each model its one short message').action(doctor);
}
