// A body that walks, jumps, climbs steps and swims among the voxels. Its measures are in metres, a voxel of an
// ordinary world being one.

import type { BlockType } from "@voxeld/client";
import { blockExtent } from "../blocks.ts";
import { AXES, add, type Box, clamp, forEachVoxel, type Vec3, vec3, voxelAt, withAxis } from "../space.ts";

/** Undefined where the land has not arrived yet. */
export type Surroundings = (voxel: Vec3) => BlockType | undefined;

const BODY = { halfWidth: 0.3, height: 1.8, eye: 1.62, step: 1.01 };
const PACE = { walk: 4.6, run: 8.5, jump: 8.6, swim: 3.6, sink: 0.8, fall: 55, gravity: 28 };
const STEP_SECONDS = 1 / 90;
/** Well above the spacing of doubles at the edge of the world. */
const SKIN = 0.001;

export class Walker {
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

  /** `heading` is level and at most 1 long; `lift` is 1 to jump or swim up, and -1 to dive. */
  advance(heading: Vec3, lift: number, isRunning: boolean, seconds: number): void {
    if (!this.surroundings(voxelAt(this.feet))) return;
    const steps = Math.ceil(seconds / STEP_SECONDS);
    for (let step = 0; step < steps; step++) this.step(heading, lift, isRunning, seconds / steps);
    this.eyeLag = this.eyeLag < 0.01 ? 0 : this.eyeLag * Math.exp(-14 * seconds);
  }

  private step(heading: Vec3, lift: number, isRunning: boolean, seconds: number): void {
    const metres = this.stature * seconds;
    if (this.obstaclesIn(this.bodyAt(this.feet), false).length > 0) {
      // Built into a wall, or set down in one: come out at the top.
      this.feet = [this.feet[0], Math.floor(this.feet[1]) + 1, this.feet[2]];
      return;
    }

    const medium = this.typeAbove(0.5);
    const isSwimming = medium?.type === "liquid";
    if (isSwimming) this.rising += ((lift ? lift * PACE.swim : -PACE.sink) - this.rising) * 6 * seconds;
    else if (this.isGrounded && lift > 0) this.rising = PACE.jump;
    else this.rising = Math.max(this.rising - PACE.gravity * seconds, -PACE.fall);

    const floor = this.isGrounded && !isSwimming ? this.typeAbove(-0.01) : undefined;
    const pace =
      (isRunning ? PACE.run : PACE.walk) * (floor?.speed ?? 1) * (medium?.type === "solid" ? 1 : (medium?.speed ?? 1));
    for (const axis of [0, 2]) this.stride(axis, heading[axis] * pace * metres, this.isGrounded || isSwimming);

    const wanted = this.rising * metres;
    const moved = this.travel(this.feet, 1, wanted);
    this.isGrounded = wanted < 0 && moved > wanted;
    if (moved !== wanted) this.rising = 0;
    this.feet = shifted(this.feet, 1, moved);
  }

  private stride(axis: number, wanted: number, mayClimb: boolean): void {
    if (wanted === 0) return;
    const moved = this.travel(this.feet, axis, wanted);
    if (moved !== wanted && mayClimb) {
      const raised = shifted(this.feet, 1, this.travel(this.feet, 1, BODY.step * this.stature));
      if (this.travel(raised, axis, wanted) === wanted) {
        const over = shifted(raised, axis, wanted);
        const landed = shifted(over, 1, this.travel(over, 1, this.feet[1] - over[1]));
        this.eyeLag = Math.min(this.eyeLag + landed[1] - this.feet[1], BODY.step * this.stature);
        this.feet = landed;
        return;
      }
    }
    this.feet = shifted(this.feet, axis, moved);
  }

  /** How much of `wanted` a body standing at `feet` can move along that axis. */
  private travel(feet: Vec3, axis: number, wanted: number): number {
    const body = this.bodyAt(feet);
    const swept = {
      min: shifted(body.min, axis, Math.min(wanted, 0)),
      max: shifted(body.max, axis, Math.max(wanted, 0)),
    };
    let allowed = wanted;
    for (const { min, max } of this.obstaclesIn(swept, true)) {
      const room = Math.max((wanted > 0 ? min[axis] - body.max[axis] : body.min[axis] - max[axis]) - SKIN, 0);
      allowed = clamp(allowed, -room, room);
    }
    return Math.abs(allowed) < SKIN / 10 && allowed !== wanted ? 0 : allowed;
  }

  private obstaclesIn(space: Box, unknownIsSolid: boolean): Box[] {
    const obstacles: Box[] = [];
    forEachVoxel({ min: voxelAt(space.min), max: voxelAt(space.max) }, (voxel) => {
      const type = this.surroundings(voxel);
      if (type ? type.type !== "solid" : !unknownIsSolid) return;
      const shape = type ? blockExtent(type) : { min: vec3(() => 0), max: vec3(() => 1) };
      const box = { min: add(voxel, shape.min), max: add(voxel, shape.max) };
      if (AXES.every((axis) => box.min[axis] < space.max[axis] && box.max[axis] > space.min[axis])) obstacles.push(box);
    });
    return obstacles;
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
