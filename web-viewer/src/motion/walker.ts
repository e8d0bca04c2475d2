// A body that walks, jumps, climbs steps and ladders, and swims among the voxels. Its measures are in metres, a voxel of an
// ordinary world being one.

import type { BlockType } from "@voxeld/client";
import { add, type Box, type Vec3, voxelAt, withAxis } from "../space.ts";
import { type Surroundings, travel, wayOut } from "./collision.ts";

const BODY = { halfWidth: 0.3, height: 1.8, eye: 1.62 };
/** The highest ledge that is climbed. A swimmer floats half a metre deep, and must get onto a bank one metre high. */
const LEDGE = { walking: 1.01, swimming: 1.7 };
const PACE = { walk: 4.6, run: 8.5, jump: 8.6, swim: 3.6, climb: 3, sink: 0.8, fall: 55, gravity: 28 };
const STEP_SECONDS = 1 / 90;
/** How far a walker who is inside something is moved to get out. */
export const NUDGE_VOXELS = 9;

export class Walker {
  /** Inside something, with no free place near. */
  isBuried = false;
  private feet: Vec3;
  private rising = 0;
  private isGrounded = false;
  /** How far the eye still is below where a step has put it. */
  private eyeLag = 0;

  /** `stature` is the voxels in a metre. */
  constructor(
    eye: Vec3,
    private readonly stature: number,
    private readonly surroundings: Surroundings,
  ) {
    this.feet = add(eye, [0, -BODY.eye * stature, 0]);
  }

  get eye(): Vec3 {
    return add(this.feet, [0, BODY.eye * this.stature - this.eyeLag, 0]);
  }

  get body(): Box {
    return this.bodyAt(this.feet);
  }

  /** `heading` is level and at most 1 long; `lift` is 1 to jump, climb or swim up, and -1 to dive. */
  advance(heading: Vec3, lift: number, isRunning: boolean, seconds: number): void {
    const nudge = wayOut(this.body, NUDGE_VOXELS, this.surroundings);
    this.isBuried = nudge === "none";
    if (nudge === "none" || nudge === "unknown") return;
    this.feet = add(this.feet, nudge);
    const steps = Math.ceil(seconds / STEP_SECONDS);
    for (let step = 0; step < steps; step++) this.step(heading, lift, isRunning, seconds / steps);
    this.eyeLag = this.eyeLag < 0.01 ? 0 : this.eyeLag * Math.exp(-14 * seconds);
  }

  private step(heading: Vec3, lift: number, isRunning: boolean, seconds: number): void {
    const metres = this.stature * seconds;
    const medium = this.typeAbove(0.5);
    const isSwimming = medium?.type === "liquid";
    if (isSwimming) this.rising += ((lift ? lift * PACE.swim : -PACE.sink) - this.rising) * 6 * seconds;
    else if (this.isGrounded && lift > 0) this.rising = PACE.jump;
    else if (this.typeAbove(0)?.shape === "ladder") this.rising = (lift > 0 ? 1 : -1) * PACE.climb;
    else this.rising = Math.max(this.rising - PACE.gravity * seconds, -PACE.fall);

    const floor = this.isGrounded && !isSwimming ? this.typeAbove(-0.01) : undefined;
    const drag = medium && (medium.type !== "solid" || medium.collides === false) ? medium.speed : 1;
    const pace = (isRunning ? PACE.run : PACE.walk) * (floor?.speed ?? 1) * drag;
    const ledge = isSwimming ? LEDGE.swimming : this.isGrounded ? LEDGE.walking : 0;
    for (const axis of [0, 2]) this.stride(axis, heading[axis] * pace * metres, ledge * this.stature);

    const wanted = this.rising * metres;
    const moved = this.travel(this.feet, 1, wanted);
    this.isGrounded = wanted < 0 && moved > wanted;
    if (moved !== wanted) this.rising = 0;
    this.feet = shifted(this.feet, 1, moved);
  }

  private stride(axis: number, wanted: number, ledge: number): void {
    if (wanted === 0) return;
    const moved = this.travel(this.feet, axis, wanted);
    if (moved !== wanted && ledge > 0) {
      const raised = shifted(this.feet, 1, this.travel(this.feet, 1, ledge));
      if (this.travel(raised, axis, wanted) === wanted) {
        const over = shifted(raised, axis, wanted);
        const landed = shifted(over, 1, this.travel(over, 1, this.feet[1] - over[1]));
        this.eyeLag = Math.min(this.eyeLag + landed[1] - this.feet[1], ledge);
        this.feet = landed;
        return;
      }
    }
    this.feet = shifted(this.feet, axis, moved);
  }

  private travel(feet: Vec3, axis: number, wanted: number): number {
    return travel(this.bodyAt(feet), axis, wanted, this.surroundings);
  }

  private bodyAt(feet: Vec3): Box {
    const { halfWidth, height } = BODY;
    return {
      min: add(feet, [-halfWidth, 0, -halfWidth], this.stature),
      max: add(feet, [halfWidth, height, halfWidth], this.stature),
    };
  }

  private typeAbove(metres: number): BlockType | undefined {
    return this.surroundings(voxelAt(shifted(this.feet, 1, metres * this.stature)));
  }
}

const shifted = (point: Vec3, axis: number, by: number) => withAxis(point, axis, point[axis] + by);
