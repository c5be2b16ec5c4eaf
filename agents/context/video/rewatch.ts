import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { z } from 'zod';
import { machineFault } from '../../../data/run/faults.ts';
import { inSeconds, watchSchema, zoomSchema } from '../../../data/run/looks.ts';
import type { LookRequest, WatchRequest, ZoomRequest } from '../../../data/run/looks.ts';
import { codeOf, messageOf } from '../../../util/errors.ts';
import { spreadOver } from '../../../data/video/spans.ts';
import type { Frame, Video } from '../../../data/video/video.ts';
import { image, text, type Part } from '../../../models/model.ts';
import { parseArguments, ToolRefusal, type Tool } from '../tool.ts';

const FRAMES_PER_WATCH = 8;
/** Pictures stay in the conversation. With 16 keyframes, these keep it within 100 images and 20 MB a request. */
export const MOST_LOOKS = 10;
const MOST_BYTES = 8_000_000;
const LONGEST_LOOK_SECONDS = 120;
/** A model's box often runs a little over the frame's edge. */
const OVERHANG = 0.05;

interface RewatchOptions {
  signal: AbortSignal;
  onLook(request: LookRequest, frames: Frame[], thought?: string): void;
}

/** One episode's further looks at its video. It takes no task, so it cannot give the clue span away. */
export class Rewatch {
  /** Our own failure during a look. It makes the task an error even if the agent catches it. */
  failure?: Error;
  readonly #video: Video;
  readonly #options: RewatchOptions;
  #looks = 0;
  #bytes = 0;

  constructor(video: Video, options: RewatchOptions) {
    this.#video = video;
    this.#options = options;
  }

  async watch(input: WatchRequest, thought?: string): Promise<Frame[]> {
    const { start, end } = await this.#checked('watch', watchSchema, input);
    if (start < 0 || start >= this.#video.seconds || end <= start) {
      throw new ToolRefusal(`A span must start inside the video, and end after it starts. ${this.#length}`);
    }
    const span = { start, end: Math.min(end, this.#video.seconds) };
    const times = spreadOver([span], FRAMES_PER_WATCH);
    return this.#look({ tool: 'watch', ...span }, thought, (signal) => this.#video.framesAt(times, signal));
  }

  async zoom(input: ZoomRequest, thought?: string): Promise<Frame> {
    const { seconds, x, y, width, height } = await this.#checked('zoom', zoomSchema, input);
    if (seconds < 0 || seconds > Math.ceil(this.#video.seconds)) {
      throw new ToolRefusal(`That time is outside the video. ${this.#length}`);
    }
    const fits = (from: number, length: number): boolean =>
      from >= 0 && from < 1 && length > 0 && from + length <= 1 + OVERHANG;
    if (!fits(x, width) || !fits(y, height)) {
      throw new ToolRefusal('The box must lie inside the frame. Give x, y, width and height as fractions from 0 to 1.');
    }
    const box = { x, y, width: Math.min(width, 1 - x), height: Math.min(height, 1 - y) };
    const at = Math.min(seconds, this.#video.seconds);
    const decode = async (signal: AbortSignal): Promise<Frame[]> => [await this.#video.zoom(at, box, signal)];
    return (await this.#look({ tool: 'zoom', seconds: at, ...box }, thought, decode))[0]!;
  }

  tools(): [Tool<WatchRequest>, Tool<ZoomRequest>] {
    const terms = `${this.#length} This takes no step. You have ${MOST_LOOKS} looks in all, for watch and zoom together`;
    return [
      {
        name: 'watch',
        description:
          `see ${FRAMES_PER_WATCH} frames of the user's video, spread from start to end, in seconds. ` +
          `A short span shows what was done, and in which order. ${terms}`,
        input: watchSchema,
        run: async (input, thought) => this.#partsOf('The video', await this.watch(input, thought)),
      },
      {
        name: 'zoom',
        description:
          "see part of one frame of the user's video, enlarged, to read a label or check a detail. It has all the " +
          'detail that the video holds, so a smaller box of the same spot shows no more. ' +
          `x, y, width and height are fractions of the frame from 0 to 1, measured from its top left. ${terms}`,
        input: zoomSchema,
        run: async (input, thought) => this.#partsOf('That part of the video', [await this.zoom(input, thought)]),
      },
    ];
  }

  get #length(): string {
    return `The video is ${inSeconds(this.#video.seconds)} long.`;
  }

  get #looksLeft(): number {
    return this.#bytes < MOST_BYTES ? MOST_LOOKS - this.#looks : 0;
  }

  #partsOf(subject: string, frames: Frame[]): Part[] {
    return [
      ...frames.flatMap(({ seconds, path }) => [
        text(`${subject} at ${inSeconds(seconds)}:`),
        image(fs.readFileSync(path)),
      ]),
      text(`Looks left: ${this.#looksLeft}.`),
    ];
  }

  async #checked<Input>(tool: string, schema: z.ZodType<Input>, input: unknown): Promise<Input> {
    // An agent that retries a refusal in a loop must not keep the time limit's timer from firing.
    await nextTurn();
    this.#options.signal.throwIfAborted();
    return parseArguments(tool, schema, input);
  }

  async #look(
    request: LookRequest,
    thought: string | undefined,
    decode: (signal: AbortSignal) => Promise<Frame[]>,
  ): Promise<Frame[]> {
    if (this.#looksLeft <= 0) throw new ToolRefusal('No looks at the video are left. Go on with what you have seen.');
    this.#looks++;
    const { signal } = this.#options;
    const late = AbortSignal.timeout(LONGEST_LOOK_SECONDS * 1000);
    try {
      const frames = await decode(AbortSignal.any([signal, late]));
      signal.throwIfAborted();
      this.#bytes += frames.reduce((sum, { path }) => sum + fs.statSync(path).size, 0);
      this.#options.onLook(request, [...frames], thought);
      return frames;
    } catch (error) {
      if (signal.aborted) throw error;
      const tooSlow = `ffmpeg took over ${LONGEST_LOOK_SECONDS} s. Use fewer --workers.`;
      const message = `A look at the video failed: ${late.aborted ? tooSlow : messageOf(error)}`;
      // The error code is kept, so that a full disk stops the run.
      this.failure = Object.assign(machineFault(message, { cause: error }), { code: codeOf(error) });
      throw this.failure;
    }
  }
}
