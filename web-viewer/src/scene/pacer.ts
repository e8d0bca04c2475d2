// Decides when to draw and how finely. Nothing is drawn while nothing changes. Where frames are slow, motion is drawn
// with fewer pixels, a sharp frame follows when it stops, and loading leaves the processor some rest between frames.

import { Signal } from "../signal.ts";

/** Shares of the full resolution along each side. */
const SCALES = [1, 0.75, 0.55, 0.4];
const FRAME_MS = { quick: 20, slow: 40, crawling: 70 };
const STILL_AFTER_MS = 200;
const LONGEST_REST_MS = 1000;
/** Frames in a row that it takes to step the resolution up, and to give up on resolution alone. */
const PATIENCE = { up: 90, overwhelmed: 30 };

export class Pacer {
  /** Even the lowest resolution is too slow. */
  readonly overwhelmed = new Signal();
  /** Of the last frame: from its start until the GPU was seen to be done. */
  frameMs = 0;
  scale = 1;

  private step: number;
  private isOutdated = true;
  private isAnimated = false;
  private wasMereAnimation = false;
  private movedAt = -Infinity;
  private startedAt: number | undefined;
  private finishedAt = 0;
  private wasMotion = false;
  private streak = { quick: 0, slow: 0 };

  constructor(private readonly isSoftware: boolean) {
    this.step = isSoftware ? 2 : 0;
  }

  /** The last frame is sharp, finished, and still true. Movers, who may never stand still, do not count. */
  get isAtRest(): boolean {
    return !this.isOutdated && this.scale === 1 && (this.startedAt === undefined || this.wasMereAnimation);
  }

  /** A frame is due or under way for movers. */
  get isAnimating(): boolean {
    return this.isAnimated || this.startedAt !== undefined;
  }

  animated(): void {
    this.isAnimated = true;
  }

  changed(): void {
    this.isOutdated = true;
  }

  moved(now: number): void {
    this.isOutdated = true;
    this.movedAt = now;
  }

  /** Call on every animation frame. If true, draw now, at `scale`. */
  shouldDraw(now: number, isGpuBusy: boolean, isLoading: boolean): boolean {
    const isSlow = this.isSoftware || this.frameMs > FRAME_MS.slow;
    // A quick GPU may run a frame behind. A slow one must not be left a queue.
    if (isGpuBusy && isSlow) return false;
    if (this.startedAt !== undefined) this.finishFrame(now, now - this.startedAt);

    const isMoving =
      now - this.movedAt < STILL_AFTER_MS || (this.isOutdated && this.movedAt > this.finishedAt - this.frameMs);
    const scale = isMoving || (isLoading && isSlow) ? SCALES[this.step] : 1;
    const isLandDue = this.isOutdated || scale > this.scale;
    if (!isLandDue && !this.isAnimated) return false;
    const restMs = isSlow && !isMoving ? Math.min((isLoading ? 2 : 0.25) * this.frameMs, LONGEST_REST_MS) : 0;
    if (now - this.finishedAt < restMs) return false;
    this.scale = scale;
    this.isOutdated = this.isAnimated = false;
    this.wasMereAnimation = !isLandDue;
    this.startedAt = now;
    this.wasMotion = isMoving;
    return true;
  }

  private finishFrame(now: number, ms: number): void {
    this.frameMs = ms;
    this.startedAt = undefined;
    this.finishedAt = now;
    if (!this.wasMotion) return;

    const isLowest = this.step === SCALES.length - 1;
    const isTooSlow = ms > (isLowest ? FRAME_MS.crawling : FRAME_MS.slow);
    this.streak = {
      quick: ms < FRAME_MS.quick ? this.streak.quick + 1 : 0,
      slow: isTooSlow ? this.streak.slow + 1 : 0,
    };
    if (this.streak.slow >= 3 && !isLowest) this.step++;
    else if (this.streak.quick >= PATIENCE.up && this.step > 0) this.step--;
    else if (this.streak.slow >= PATIENCE.overwhelmed) this.overwhelmed.emit();
    else return;
    this.streak = { quick: 0, slow: 0 };
  }
}
