import fs from 'node:fs';
import path from 'node:path';
import {
  appendRecord,
  FORMAT_VERSION,
  listFolder,
  readRecord,
  readRecordLines,
  writeAtomically,
  writeRecord,
} from '../files.ts';
import { fileNameFor, hashOf } from '../names.ts';
import { assertionsSchema, attemptErrorSchema, episodeSchema, stepSchema, verdictSchema } from './records.ts';
import type { AttemptError, Episode, JudgeIdentity, Step, Verdict } from './records.ts';

export function judgeKey(judge: JudgeIdentity): string {
  return `${fileNameFor(judge.name)}-${hashOf(judge).slice(0, 8)}`;
}

/** `ego2web (openai/gpt-5.4)`. */
export function judgeLabel(judge: JudgeIdentity): string {
  return judge.model ? `${judge.name} (${judge.model})` : judge.name;
}

/** The folder of one project's attempt at one task. */
export class Attempt {
  readonly dir: string;

  constructor(dir: string) {
    this.dir = dir;
  }

  /** Absent until the agent has finished. */
  episode(): Episode | undefined {
    return readRecord(this.file('episode.json'), episodeSchema);
  }

  saveEpisode(episode: Episode): void {
    writeRecord(this.file('episode.json'), episode);
    this.clearError();
  }

  /** Stores a step as it happens, so that an attempt that never finishes still shows how far it got. */
  saveStep(step: Omit<Step, 'screenshot'>, screenshot?: Buffer): Step {
    const saved: Step = { ...step };
    if (screenshot) {
      const extension = screenshot.subarray(1, 4).toString() === 'PNG' ? 'png' : 'jpg';
      saved.screenshot = `step-${String(step.index).padStart(3, '0')}.${extension}`;
      writeAtomically(this.file(saved.screenshot), screenshot);
    }
    appendRecord(this.file('steps.jsonl'), { formatVersion: FORMAT_VERSION, ...saved });
    return saved;
  }

  /** How far an attempt got that has no episode. */
  stepsSoFar(): Step[] {
    return readRecordLines(this.file('steps.jsonl'), stepSchema);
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
    writeRecord(this.file('verdicts', `${judgeKey(verdict.judge)}.json`), verdict);
  }

  assertedJudges(): JudgeIdentity[] {
    return readRecord(this.file('assertions.json'), assertionsSchema)?.judges ?? [];
  }

  saveAssertedJudges(judges: JudgeIdentity[]): void {
    writeRecord(this.file('assertions.json'), { formatVersion: FORMAT_VERSION, judges });
  }

  error(): AttemptError | undefined {
    return readRecord(this.file('error.json'), attemptErrorSchema);
  }

  saveError(message: string, { cutOff }: { cutOff?: boolean } = {}): void {
    const at = new Date().toISOString();
    writeRecord(this.file('error.json'), { formatVersion: FORMAT_VERSION, at, message, cutOff });
  }

  clearError(): void {
    fs.rmSync(this.file('error.json'), { force: true });
  }

  /** Makes room for a new start. A finished episode is paid for, so it is moved aside and never deleted. */
  reset(): void {
    const episode = this.episode();
    if (episode) fs.renameSync(this.dir, `${this.dir}.superseded-${fileNameFor(episode.id)}`);
    else fs.rmSync(this.dir, { recursive: true, force: true });
  }

  private file(...segments: string[]): string {
    return path.join(this.dir, ...segments);
  }
}
