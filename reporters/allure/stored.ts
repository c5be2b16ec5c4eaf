// Allure's format, in the two folders of a run that hold it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { listFolder, readRecord } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';

/** The raw results, one for each try of a test. They alone hold what a spec adds, such as its steps and its trace. */
export const ALLURE_PLAYWRIGHT = 'allure-playwright';
/** Derived from the raw results and the run's records. */
export const ALLURE_RESULTS = 'allure-results';
/** Starts the name of each derived result, which tells it from those that earlier versions left in that folder. */
export const DERIVED = 'derived-';

export const isDerived = (name: string): boolean => name.startsWith(DERIVED);

/** The label that puts a result in one of Allure's categories. */
export const CATEGORY = 'category';

const TASK_ID_PREFIX = 'ego2web-';

/** Names one attempt in Allure. It is the same in every run, so that Allure can keep a task's history. */
export const allureIdOf = (project: string, taskId: string, repeat: number): string =>
  TASK_ID_PREFIX + hashOf([project, taskId, repeat]);

const pairsSchema = z.array(z.looseObject({ name: z.string(), value: z.coerce.string().default('') })).default([]);
/** A bare name, so that a run folder from elsewhere cannot point at this machine's files. */
const fileName = z.string().regex(/^\w[^/\\]*$/);
const attachmentSchema = z.looseObject({ name: z.string().optional(), source: fileName });

const stepSchema = z.looseObject({
  name: z.string().default(''),
  attachments: z.array(attachmentSchema).default([]),
  get steps() {
    return z.array(stepSchema).default([]);
  },
});
export type AllureStep = z.infer<typeof stepSchema>;

const resultSchema = stepSchema.extend({
  uuid: fileName,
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
const readableResult = resultSchema.optional().catch(undefined);

export interface StoredResult {
  file: string;
  result: AllureResult;
}

export const valueOf = (pairs: AllureResult['labels'], wanted: string): string | undefined =>
  pairs.find(({ name }) => name === wanted)?.value;

export const isTaskResult = ({ testCaseId }: AllureResult): boolean => testCaseId?.startsWith(TASK_ID_PREFIX) === true;

/** A result that cannot be read is passed over, because no score depends on it. So is a symbolic link. */
export function* storedResults(dir: string, isWanted: (name: string) => boolean = () => true): Generator<StoredResult> {
  for (const file of listFolder(dir).filter((each) => each.endsWith('-result.json') && isWanted(path.basename(each)))) {
    const result = fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() && readRecord(file, readableResult);
    if (result) yield { file, result };
  }
}

export function sourcesOf({ attachments, steps }: Pick<AllureStep, 'attachments' | 'steps'>): string[] {
  return [...attachments.map(({ source }) => source), ...steps.flatMap(sourcesOf)];
}

/** Allure's report names a result or an attachment so. It does not document that: tests/reports/allure.test.ts checks it. */
export const idInReport = (name: string): string => createHash('md5').update(name).digest('hex');

export const addressInReport = (source: string): string =>
  `data/attachments/${idInReport(source)}${path.extname(source)}`;
