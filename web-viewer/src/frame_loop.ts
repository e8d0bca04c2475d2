// Calls back on every animation frame while something goes on, and only a few times a second while nothing does.

const DOZE_AFTER_MS = 500;
const DOZING_TICK_MS = 250;
const USER_EVENTS = "keydown keyup pointerdown pointermove pointerup wheel click input change hashchange resize";

export class FrameLoop {
  private lastTick = performance.now();
  private stirredAt = this.lastTick;
  private doze: ReturnType<typeof setTimeout> | undefined;

  /** `tick` gets the frame's time and the seconds since the last, and says whether anything goes on. */
  constructor(private readonly tick: (now: number, seconds: number) => boolean) {
    for (const event of USER_EVENTS.split(" ")) addEventListener(event, this.stir, { capture: true, passive: true });
    requestAnimationFrame(this.run);
  }

  /** Something has happened that the next frame should see. */
  readonly stir = (): void => {
    this.stirredAt = performance.now();
    if (this.doze === undefined) return;
    // A key that is pressed now has not been held all through the pause.
    this.lastTick = this.stirredAt;
    this.resume();
  };

  private readonly resume = (): void => {
    clearTimeout(this.doze);
    this.doze = undefined;
    requestAnimationFrame(this.run);
  };

  private readonly run = (now: number): void => {
    if (now - this.stirredAt < DOZE_AFTER_MS) this.resume();
    else this.doze = setTimeout(this.resume, DOZING_TICK_MS);
    const seconds = (now - this.lastTick) / 1000;
    this.lastTick = now;
    if (this.tick(now, seconds)) this.stir();
  };
}
