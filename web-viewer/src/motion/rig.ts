// Turns what the user asks for into the camera's pose, by flying, walking or orbiting.

import { Signal } from "../signal.ts";
import { add, axesOf, type Box, boxAround, clamp, EVERY_VOXEL, type Pose, type Vec3, vec3 } from "../space.ts";
import type { Surroundings } from "./collision.ts";
import type { Intent } from "./intent.ts";
import { NUDGE_VOXELS, Walker } from "./walker.ts";

export const MODES = ["fly", "walk", "orbit"] as const;
export type Mode = (typeof MODES)[number];

const STEEPEST = Math.PI / 2 - 0.001;
/** In voxels a second. Flight gathers speed while it lasts, so it suits both a doorway and a mountain range. */
const FLIGHT = { start: 14, gainPerSecond: 10, most: 120, hurried: 6, wheelStep: 4 };
const ORBIT_RADIUS = { least: 2, most: 7000 };
/** Half the side of the box round a flying eye. */
const HEAD_VOXELS = 0.15;
/** Loaded ahead of a walker, who would have to wait for them otherwise. */
const LOOKAHEAD_VOXELS = 12;

export class Rig {
  readonly modeChanged = new Signal();
  /** A walker had nowhere to stand, and flies now. */
  readonly buried = new Signal();
  /** From the eye to the point that an orbit turns around. */
  private radius = 40;
  private walker: Walker | undefined;
  private secondsInFlight = 0;

  constructor(
    public pose: Pose,
    public mode: Mode,
    private readonly stature: number,
    private readonly surroundings: Surroundings,
  ) {}

  /** The space that the user takes up. */
  get body(): Box {
    return this.walker?.body ?? boxAround(this.pose.eye, HEAD_VOXELS);
  }

  /** How far from the eye the voxels must be known. */
  get reach(): number {
    return this.mode === "walk" ? NUDGE_VOXELS + Math.ceil(2 * this.stature) + LOOKAHEAD_VOXELS : 2;
  }

  setMode(mode: Mode, radius = this.radius): void {
    this.radius = clamp(radius, ORBIT_RADIUS.least, ORBIT_RADIUS.most);
    this.mode = mode;
    this.walker = undefined;
    this.modeChanged.emit();
  }

  jumpTo(pose: Pose): void {
    this.pose = pose;
    this.walker = undefined;
  }

  /** `pose` stays the same object unless it changes. */
  advance(intent: Intent, seconds: number): void {
    const before = this.pose;
    const turned = {
      eye: before.eye,
      yaw: before.yaw + intent.yaw,
      pitch: clamp(before.pitch + intent.pitch, -STEEPEST, STEEPEST),
    };
    const moved = this[this.mode](turned, intent, seconds);
    const eye = vec3((axis) => clamp(moved[axis], EVERY_VOXEL.min[axis], EVERY_VOXEL.max[axis]));
    const isSame =
      turned.yaw === before.yaw &&
      turned.pitch === before.pitch &&
      eye.every((place, axis) => place === before.eye[axis]);
    if (!isSame) this.pose = { ...turned, eye };
    if (this.walker?.isBuried) {
      this.setMode("fly");
      this.buried.emit();
    }
  }

  private fly(pose: Pose, { move, isHurried, zoom, pan }: Intent, seconds: number): Vec3 {
    const { forward, right, up } = axesOf(pose);
    this.secondsInFlight = move.some(Boolean) ? this.secondsInFlight + seconds : 0;
    const boost = isHurried ? FLIGHT.hurried : 1;
    const reach = Math.min(FLIGHT.start + FLIGHT.gainPerSecond * this.secondsInFlight, FLIGHT.most) * boost * seconds;
    const ahead = add(pose.eye, forward, move[2] * reach + zoom * FLIGHT.wheelStep * boost);
    return add(add(add(ahead, right, move[0] * reach + pan[0] * 30), up, pan[1] * 30), [0, move[1], 0], reach);
  }

  private walk(pose: Pose, { move, isHurried }: Intent, seconds: number): Vec3 {
    const { forward, right } = axesOf({ ...pose, pitch: 0 });
    const scale = 1 / Math.max(Math.hypot(move[0], move[2]), 1);
    this.walker ??= new Walker(pose.eye, this.stature, this.surroundings);
    this.walker.advance(
      add(add([0, 0, 0], forward, move[2] * scale), right, move[0] * scale),
      move[1],
      isHurried,
      seconds,
    );
    return this.walker.eye;
  }

  private orbit(pose: Pose, { move, yaw, pitch, zoom, pan }: Intent, seconds: number): Vec3 {
    if (![...move, yaw, pitch, zoom, ...pan].some(Boolean)) return pose.eye;
    const { forward, right, up } = axesOf(pose);
    const level = axesOf({ ...pose, pitch: 0 }).forward;
    const reach = 0.7 * this.radius * seconds;
    let center = add(pose.eye, axesOf(this.pose).forward, this.radius);
    center = add(add(center, right, move[0] * reach + pan[0] * this.radius), up, pan[1] * this.radius);
    center = add(add(center, level, move[2] * reach), [0, move[1], 0], reach);
    this.radius = clamp(this.radius * 0.88 ** zoom, ORBIT_RADIUS.least, ORBIT_RADIUS.most);
    return add(center, forward, -this.radius);
  }
}
