import fs from 'node:fs';
import path from 'node:path';
import {
  appendRecord,
  FORMAT_VERSION,
  listFolder,
  readRecord,
  readRecordLines,
  storedForm,
  writeAtomically,
  writeRecord,
  writeRecordLines,
} from '../../util/files.ts';
import { Lock, tryLock } from '../../util/lock.ts';
import { fileNameFor, hashOf } from '../../util/names.ts';
import { lookSchema, type Look } from './looks.ts';
import {
  assertionsSchema,
  attemptErrorSchema,
  episodeSchema,
  GOAL_CHECK,
  stepSchema,
  verdictSchema,
} from './records.ts';
import type { AttemptError, Episode, JudgeIdentity, Step, Verdict } from './records.ts';
import { archiveStart, readRestarts, RESTARTS, type Restart, type RestartRecord } from './restarts.ts';
import { SOFTWARE_FILE, type Software } from './software.ts';

export function judgeKey(judge: JudgeIdentity): string {
  return `${fileNameFor(judge.name)}-${hashOf(judge).slice(0, 8)}`;
}

/** `ego2web (openai/gpt-5.4)`. */
export function judgeLabel(judge: JudgeIdentity): string {
  return judge.model ? `${judge.name} (${judge.model})` : judge.name;
}

export const isGoalCheck = ({ name, isCheck }: JudgeIdentity): boolean => name === GOAL_CHECK.name && !isCheck;

/** For a sentence: `the goal check`, `the check "cart"` or `the judge ego2web (openai/gpt-5.4)`. */
export function describeJudge(judge: JudgeIdentity, label = judgeLabel(judge)): string {
  if (judge.isCheck) return `the check "${judge.name}"`;
  return isGoalCheck(judge) ? 'the goal check' : `the judge ${label}`;
}

/** Whether two judges differ in their prompts and in nothing else. */
export function differOnlyInPrompt(a: JudgeIdentity | undefined, b: JudgeIdentity | undefined): boolean {
  return Boolean(a && b && a.name === b.name && a.model === b.model && a.promptHash !== b.promptHash);
}

/** Another command is running or judging the task, so this one leaves it alone. */
export class AttemptTakenError extends Error {
  override name = 'AttemptTakenError';

  constructor(holder?: string) {
    super(
      `Another command${holder ? ` (${holder})` : ''} is at work in this run folder, and its tasks were left to it.`,
    );
  }
}

/** The folder of one project's attempt at one task. */
export class Attempt {
  readonly dir: string;
  private lock?: Lock;

  constructor(dir: string) {
    this.dir = dir;
  }

  /** Makes this the only process that runs or judges the task, until `release`. */
  async claim(): Promise<void> {
    const lock = await tryLock(this.dir);
    if (!(lock instanceof Lock)) throw new AttemptTakenError(lock);
    this.lock = lock;
  }

  /** Whatever still tries to write after this, such as an agent that outlived its test, is refused. */
  release(): void {
    this.lock?.release();
  }

  /** True if the claim has been released, or was taken over while this process was suspended. */
  get isLost(): boolean {
    return this.lock?.isHeld === false;
  }

  /** Absent until the agent has finished. */
  episode(): Episode | undefined {
    return readRecord(this.file('episode.json'), episodeSchema);
  }

  /** Gives the episode as it is stored, which is what every judge must see. */
  saveEpisode(episode: Episode): Episode {
    if (this.episode()) throw new AttemptTakenError();
    writeRecord(this.writable('episode.json'), episode);
    this.clearError();
    return storedForm(episode) as Episode;
  }

  /** Stores a step as it happens, so that an attempt that never finishes still shows how far it got. */
  saveStep(step: Omit<Step, 'screenshot'>, screenshot?: Buffer): Step {
    const saved: Step = { ...step };
    if (screenshot) {
      const extension = screenshot.subarray(1, 4).toString() === 'PNG' ? 'png' : 'jpg';
      saved.screenshot = `step-${String(step.index).padStart(3, '0')}.${extension}`;
      writeAtomically(this.writable(saved.screenshot), screenshot);
    }
    appendRecord(this.writable('steps.jsonl'), { formatVersion: FORMAT_VERSION, ...saved });
    return saved;
  }

  /** Writes the steps so far again, once more of their text is known to be secret. */
  replaceSteps(steps: Step[]): void {
    const records = steps.map((step) => ({ formatVersion: FORMAT_VERSION, ...step }));
    writeRecordLines(this.writable('steps.jsonl'), records);
  }

  /** The steps of an attempt that has no episode yet. */
  stepsSoFar(): Step[] {
    return readRecordLines(this.file('steps.jsonl'), stepSchema);
  }

  /** Like steps, looks are stored as they happen. A thought may hold a password that is not yet known as one. */
  saveLook(look: Look): void {
    appendRecord(this.writable('looks.jsonl'), { formatVersion: FORMAT_VERSION, ...look, thought: undefined });
  }

  looksSoFar(): Look[] {
    return readRecordLines(this.file('looks.jsonl'), lookSchema);
  }

  screenshotPath(step: Step): string | undefined {
    return step.screenshot && this.file(step.screenshot);
  }

  /** Every verdict on this episode, oldest first. */
  verdicts(episode: Episode): Verdict[] {
    return listFolder(this.file('verdicts'))
      .flatMap((file) => readRecord(file, verdictSchema) ?? [])
      .filter((verdict) => verdict.episodeId === episode.id)
      .sort((a, b) => a.judgedAt.localeCompare(b.judgedAt));
  }

  saveVerdict(verdict: Verdict): void {
    writeRecord(this.writable('verdicts', `${judgeKey(verdict.judge)}.json`), verdict);
  }

  assertedJudges(): JudgeIdentity[] {
    return readRecord(this.file('assertions.json'), assertionsSchema)?.judges ?? [];
  }

  testError(): string | undefined {
    return readRecord(this.file('assertions.json'), assertionsSchema)?.testError;
  }

  /** The error stays through a resume, because a replay does not bring back the state that the test failed on. */
  saveAssertedJudges(judges: JudgeIdentity[], testError = this.testError()): void {
    writeRecord(this.writable('assertions.json'), { formatVersion: FORMAT_VERSION, judges, testError });
  }

  error(): AttemptError | undefined {
    return readRecord(this.file('error.json'), attemptErrorSchema);
  }

  saveError(message: string, more: Omit<AttemptError, 'formatVersion' | 'at' | 'message'> = {}): void {
    const at = new Date().toISOString();
    writeRecord(this.writable('error.json'), { formatVersion: FORMAT_VERSION, at, ...more, message });
  }

  clearError(): void {
    fs.rmSync(this.writable('error.json'), { force: true });
  }

  /** False if the folder holds at most an error that came before any start, such as a probe's. */
  get wasStarted(): boolean {
    return listFolder(this.dir).some((file) => ![RESTARTS, 'error.json'].includes(path.basename(file)));
  }

  /** The record that this start gets if another replaces it. `otherwise` is the reason if its episode met no fault. */
  asRestart(otherwise = 'Its video or history changed.'): RestartRecord {
    const [episode, error] = [this.episode(), this.error()];
    const unexplained = episode ? otherwise : 'The run was interrupted or killed.';
    const crash = episode?.notableEnding === 'crash' ? { owner: 'agent' as const, message: episode.endingDetail } : {};
    const { owner, message = unexplained }: Partial<AttemptError> = (episode ? episode.outage : error) ?? crash;
    const at = episode?.startedAt ?? this.stepsSoFar()[0]?.timing?.startedAt ?? error?.at ?? new Date().toISOString();
    return {
      at,
      // A run that reaches its cap has met no fault.
      owner: error?.cutOff && owner === 'harness' ? undefined : owner,
      message,
      movedTo: episode && `${path.basename(this.dir)}.superseded-${fileNameFor(episode.id)}`,
    };
  }

  /** Makes room for a new start. The earlier one is paid for, so it is moved aside and never deleted. */
  reset(): void {
    if (this.wasStarted) archiveStart(this.writable(), this.asRestart());
    else this.clearError();
  }

  /** The other starts of this task, oldest first. */
  restarts(): Restart[] {
    return readRestarts(this.dir);
  }

  saveSoftware(software: Software): void {
    writeRecord(this.writable(SOFTWARE_FILE), { formatVersion: FORMAT_VERSION, ...software });
  }

  /** Every write goes through this, so that a process which has lost its claim changes nothing. */
  private writable(...segments: string[]): string {
    if (this.isLost) throw new AttemptTakenError();
    return this.file(...segments);
  }

  private file(...segments: string[]): string {
    return path.join(this.dir, ...segments);
  }
}
