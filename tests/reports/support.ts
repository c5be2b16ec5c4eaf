import { readFileSync } from 'node:fs';
import { saveLabels } from '../../data/run/labels/store.ts';
import { openLedger, type UsageEntry } from '../../data/run/ledger.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import { projectResults } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { taskKey } from '../../data/tasks/task.ts';
import { ALLURE_PLAYWRIGHT, allureIdOf } from '../../reporters/allure/stored.ts';
import { writeAtomically, writeRecord } from '../../util/files.ts';
import { makeTask } from '../support/runs.ts';

export const read = (run: RunFolder, file: string) => readFileSync(run.path(file), 'utf8');

export const resultsOf = (run: RunFolder) => plannedProjects([run]).flatMap((plan) => [...projectResults([run], plan)]);

/** Labels the run's first episodes, in order. */
export function label(run: RunFolder, successes: boolean[], { annotator = 'first', note = '' } = {}) {
  const results = resultsOf(run);
  const changes = successes.map((success, index) => ({
    episodeId: results[index]!.episode!.id,
    annotator,
    source: 'random-order' as const,
    opinion: { success, note },
  }));
  saveLabels(run, changes);
}

/** Records one call of 1,000 tokens in and 100 out. */
export function charge(
  run: RunFolder,
  task: number,
  purpose: UsageEntry['purpose'],
  usd: number | null,
  project = 'agent',
) {
  const scope = { project, taskKey: taskKey(makeTask(task)), repeat: 0 };
  const tokens = { inputTokens: 1000, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 100 };
  openLedger(run.dir).begin({ scope, purpose, model: 'gemini/agent-model' })({ status: 'answered', tokens, usd });
}

/** What allure-playwright writes for a try of task 0. Each thing that the spec added holds `uuid`. */
export function rawResult(run: RunFolder, uuid: string, more: object = {}, folder = ALLURE_PLAYWRIGHT) {
  const source = `${uuid}-attachment.zip`;
  writeAtomically(run.path(folder, source), `The trace of ${uuid}`);
  writeRecord(run.path(folder, `${uuid}-result.json`), {
    uuid,
    testCaseId: allureIdOf('agent', '0', 0),
    name: `Title of ${uuid}`,
    status: 'passed',
    stop: Date.now(),
    labels: [{ name: 'owner', value: uuid }],
    links: [{ url: `https://bugs.example/${uuid}` }],
    steps: [{ name: `Step of ${uuid}` }],
    attachments: [{ name: 'trace', source }],
    ...more,
  });
}

/** Text that would do something in a page, a spreadsheet, a Markdown table or a terminal. */
export const HOSTILE =
  '=cmd() | <script>window.ran = 1</script><img src=x onerror="window.ran = 1"> [a](b)\n\u001b[2J"end';
