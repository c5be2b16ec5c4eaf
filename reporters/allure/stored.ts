// Reads an allure-results folder, which holds what allure-playwright wrote and what an earlier report wrote.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { listFolder, readRecord } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';

export const ALLURE_RESULTS = 'allure-results';
export const ALLURE_PLAYWRIGHT = 'allure-results';

const TASK_ID_PREFIX = 'ego2web-';

/** Names one attempt in Allure. It is the same in every run, so that Allure can keep a task's history. */
export const allureIdOf = (project: string, taskId: string, repeat: number): string =>
  TASK_ID_PREFIX + hashOf([project, taskId, repeat]);

const pairsSchema = z.array(z.looseObject({ name: z.string(), value: z.coerce.string().default('') })).default([]);
/** A bare name, so that a run folder from elsewhere cannot point at this machine's files. */
const attachmentSchema = z.looseObject({ name: z.string().optional(), source: z.string().regex(/^\w[^/\\]*$/) });

const stepSchema = z.looseObject({
  name: z.string().default(''),
  attachments: z.array(attachmentSchema).default([]),
  get steps() {
    return z.array(stepSchema).default([]);
  },
});
export type AllureStep = z.infer<typeof stepSchema>;

const resultSchema = stepSchema.extend({
  uuid: z.string(),
  fullName: z.string().default(''),
  historyId: z.string().optional(),
  testCaseId: z.string().optional(),
  status: z.string().default('unknown'),
  statusDetails: z.looseObject({ message: z.string().optional(), trace: z.string().optional() }).default({}),
  description: z.string().optional(),
  labels: pairsSchema,
  parameters: pairsSchema,
  links: z.array(z.unknown()).default([]),
  start: z.number().optional(),
  stop: z.number().optional(),
});
export type AllureResult = z.infer<typeof resultSchema>;

export interface StoredResult {
  file: string;
  result: AllureResult;
}

export const valueOf = (pairs: AllureResult['labels'], wanted: string): string | undefined =>
  pairs.find(({ name }) => name === wanted)?.value;

export const isTaskResult = ({ testCaseId }: AllureResult): boolean => testCaseId?.startsWith(TASK_ID_PREFIX) === true;

/** Whether it was made from the run folder. allure-playwright gives its results random ids. */
export const isFromRunFolder = ({ uuid }: AllureResult): boolean => uuid.startsWith(TASK_ID_PREFIX);

/** Follows no link, since a run from elsewhere could point one at any file of this machine. */
export const isPlainFile = (file: string): boolean => fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === true;

/** A result that cannot be read is passed over, because no score depends on it. */
export const readStoredResult = (file: string): AllureResult | undefined =>
  readRecord(file, resultSchema.optional().catch(undefined));

export function* storedResults(run: RunFolder): Generator<StoredResult> {
  for (const file of listFolder(run.path(ALLURE_RESULTS))) {
    const result = file.endsWith('-result.json') && isPlainFile(file) && readStoredResult(file);
    if (result) yield { file, result };
  }
}

export function sourcesOf({ attachments, steps }: Pick<AllureStep, 'attachments' | 'steps'>): string[] {
  return [...attachments.map(({ source }) => source), ...steps.flatMap(sourcesOf)];
}

/** A result's own file and those of its attachments. */
export const filesOf = ({ file, result }: StoredResult): string[] => [
  file,
  ...sourcesOf(result).map((source) => path.join(path.dirname(file), source)),
];

/** Allure's report names a result or an attachment so. It does not document that: tests/reports/allure.test.ts checks it. */
export const idInReport = (name: string): string => createHash('md5').update(name).digest('hex');

export const addressInReport = (source: string): string =>
  `data/attachments/${idInReport(source)}${path.extname(source)}`;
