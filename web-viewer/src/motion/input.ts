// Keyboard, mouse and touch. Dragging looks around and a click or tap acts where it lands, so nothing needs the
// pointer to be locked.

import { Signal } from "../signal.ts";
import { clamp, type Vec3, vec3 } from "../space.ts";
import { type Intent, noIntent } from "./intent.ts";

/** A place on the canvas, from -1 at the left and bottom to 1 at the right and top. */
export type ScreenPoint = [x: number, y: number];
export const SCREEN_CENTER: ScreenPoint = [0, 0];

const MOVE_KEYS: Record<string, Vec3> = {
  KeyW: [0, 0, 1],
  ArrowUp: [0, 0, 1],
  KeyS: [0, 0, -1],
  ArrowDown: [0, 0, -1],
  KeyA: [-1, 0, 0],
  ArrowLeft: [-1, 0, 0],
  KeyD: [1, 0, 0],
  ArrowRight: [1, 0, 0],
  Space: [0, 1, 0],
  KeyE: [0, 1, 0],
  KeyC: [0, -1, 0],
  KeyQ: [0, -1, 0],
};
const RADIANS_PER_PIXEL = 0.004;
/** A press that travels farther than this is a drag. */
const CLICK_PIXELS = 6;
const PINCH_PIXELS_PER_STEP = 30;

interface Press {
  x: number;
  y: number;
  button: number;
  travelled: number;
}

/** Whether a key is meant for a field or a dialog, and not for the viewer. */
export function isTyping({ target, code, ctrlKey, metaKey }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog")) return true;
  if (code === "Escape") return false;
  // A list or a number has no use for shortcuts, but a text has its own undo.
  const fields = ctrlKey || metaKey ? "input:not([type=number])" : "input, select";
  return target.matches(fields) && !target.matches("[type=range], [type=checkbox], [type=file]");
}

export class Input {
  readonly clicked = new Signal<{ point: ScreenPoint; button: number }>();
  /** Where a mouse hovers, if it does. */
  pointer: ScreenPoint | undefined;
  /** Movement from the controls on a touch screen. */
  stick: Vec3 = [0, 0, 0];

  private gathered = noIntent();
  private readonly held = new Set<string>();
  /** Keys pressed since the last frame, so that a tap within a slow frame still counts. */
  private readonly tapped = new Set<string>();
  private readonly presses = new Map<number, Press>();
  private isShiftDown = false;

  constructor(private readonly canvas: HTMLCanvasElement) {
    addEventListener("keydown", (event) => this.onKey(event, true));
    addEventListener("keyup", (event) => this.onKey(event, false));
    addEventListener("blur", () => this.held.clear());
    canvas.addEventListener("pointerdown", (event) => this.onPress(event));
    canvas.addEventListener("pointermove", (event) => this.onMove(event));
    canvas.addEventListener("pointerup", (event) => this.onRelease(event));
    canvas.addEventListener("pointercancel", (event) => this.presses.delete(event.pointerId));
    canvas.addEventListener("pointerleave", () => {
      this.pointer = undefined;
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
  }

  get isLocked(): boolean {
    return document.pointerLockElement === this.canvas;
  }

  /** What was asked for since the last call. */
  take(): Intent {
    const keys = [...new Set([...this.held, ...this.tapped])];
    const move = vec3((axis) =>
      clamp(
        keys.reduce((sum, key) => sum + MOVE_KEYS[key][axis], this.stick[axis]),
        -1,
        1,
      ),
    );
    const intent = { ...this.gathered, move, isHurried: this.isShiftDown };
    this.gathered = noIntent();
    this.tapped.clear();
    return intent;
  }

  pointOf(event: MouseEvent): ScreenPoint {
    if (this.isLocked) return SCREEN_CENTER;
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [(2 * (event.clientX - left)) / width - 1, 1 - (2 * (event.clientY - top)) / height];
  }

  private onKey(event: KeyboardEvent, isDown: boolean): void {
    this.isShiftDown = event.shiftKey;
    if (!isDown) this.held.delete(event.code);
    if (!isDown || !(event.code in MOVE_KEYS) || event.ctrlKey || event.metaKey || event.altKey || isTyping(event))
      return;
    // A control that has the focus keeps the keys that work it.
    if (!event.code.startsWith("Key") && event.target instanceof Element && event.target.matches("button, input, a"))
      return;
    event.preventDefault();
    this.held.add(event.code);
    this.tapped.add(event.code);
  }

  private onPress(event: PointerEvent): void {
    if (!this.isLocked) this.canvas.setPointerCapture(event.pointerId);
    this.presses.set(event.pointerId, { x: event.clientX, y: event.clientY, button: event.button, travelled: 0 });
    if (this.presses.size > 1) for (const press of this.presses.values()) press.travelled = Infinity;
  }

  private onMove(event: PointerEvent): void {
    const press = this.presses.get(event.pointerId);
    if (this.isLocked) this.turn(event.movementX * 0.6, event.movementY * 0.6);
    else if (press) this.onDrag(press, event.clientX, event.clientY);
    const isDragging = press !== undefined && press.travelled > CLICK_PIXELS;
    this.pointer = event.pointerType === "touch" || isDragging ? undefined : this.pointOf(event);
  }

  private onDrag(press: Press, x: number, y: number): void {
    const [right, down] = [x - press.x, y - press.y];
    press.travelled = Math.max(press.travelled, Math.hypot(right, down));
    if (press.travelled <= CLICK_PIXELS) return;
    const other = [...this.presses.values()].find((each) => each !== press);
    if (other) {
      const spread = Math.hypot(x - other.x, y - other.y) - Math.hypot(press.x - other.x, press.y - other.y);
      this.gathered.zoom += spread / PINCH_PIXELS_PER_STEP;
    }
    if (other || press.button !== 0) {
      const scale = this.canvas.clientHeight * this.presses.size;
      this.gathered.pan = [this.gathered.pan[0] - right / scale, this.gathered.pan[1] + down / scale];
    } else {
      this.turn(right, down);
    }
    Object.assign(press, { x, y });
  }

  private onRelease(event: PointerEvent): void {
    const press = this.presses.get(event.pointerId);
    this.presses.delete(event.pointerId);
    if (press && press.travelled <= CLICK_PIXELS)
      this.clicked.emit({ point: this.pointOf(event), button: press.button });
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    // With Shift held, browsers scroll sideways.
    const delta = event.deltaY || event.deltaX;
    this.gathered.zoom -= event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? delta / 100 : delta / 3;
  }

  private turn(right: number, down: number): void {
    this.gathered.yaw -= right * RADIANS_PER_PIXEL;
    this.gathered.pitch -= down * RADIANS_PER_PIXEL;
  }
}
