import type { DiffCommit } from "./types.js";

export interface PaceOptions {
  /** A multiple of the recorded pace. The default is 1, and `Infinity` waits for nothing. */
  readonly speed?: number;
  /** Paces by each commit's `tick` and not its time, for a run that was not recorded in real time. */
  readonly ticksPerSecond?: number;
  /** Cuts longer idle stretches of the recording down to this. */
  readonly maxGapMs?: number;
}

/** Says when each commit of a playback is due. Times count from the first commit, so that small delays do not add up. */
export class Pace {
  readonly #speed: number;
  readonly #ticksPerSecond: number | undefined;
  readonly #maxGapMs: number;
  #last: { recordedMs: number; dueMs: number } | undefined;

  constructor({ speed = 1, ticksPerSecond, maxGapMs = Number.POSITIVE_INFINITY }: PaceOptions) {
    if (!(speed > 0)) throw new RangeError(`speed must be above 0, not ${speed}.`);
    if (!((ticksPerSecond ?? 1) > 0)) throw new RangeError(`ticksPerSecond must be above 0, not ${ticksPerSecond}.`);
    this.#speed = speed;
    this.#ticksPerSecond = ticksPerSecond;
    this.#maxGapMs = maxGapMs;
  }

  /** How long to wait, from `nowMs`, before showing this commit. Call it once for each, in order. */
  waitMs(commit: Pick<DiffCommit, "time" | "tick">, nowMs: number): number {
    const recordedMs = this.#recordedMs(commit);
    if (recordedMs === undefined) return 0;
    const last = this.#last ?? { recordedMs, dueMs: nowMs };
    const gapMs = Math.min(Math.max(recordedMs - last.recordedMs, 0), this.#maxGapMs);
    this.#last = { recordedMs, dueMs: last.dueMs + gapMs / this.#speed };
    return Math.max(this.#last.dueMs - nowMs, 0);
  }

  #recordedMs({ time, tick }: Pick<DiffCommit, "time" | "tick">): number | undefined {
    if (this.#ticksPerSecond === undefined) return Date.parse(time);
    return tick === null ? undefined : (1000 * tick) / this.#ticksPerSecond;
  }
}
