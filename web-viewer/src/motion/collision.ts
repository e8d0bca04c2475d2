// What a box runs into among the voxels, and the shortest way out when it is already inside something.

import { type BlockType, collisionBoxes } from "@voxeld/client";
import { AXES, type Box, clamp, dot, moved, overlaps, type Vec3, voxelAt, voxelsIn, withAxis } from "../space.ts";

/** Undefined where the land has not arrived yet. */
export type Surroundings = (voxel: Vec3) => BlockType | undefined;

interface Obstacle extends Box {
  isUnknown: boolean;
}

/** The gap that is kept to an obstacle: well above the spacing of doubles at the edge of the world. */
const SKIN = 0.001;
const WHOLE_VOXEL: Box = { min: [0, 0, 0], max: [1, 1, 1] };

/** Land that has not arrived counts as solid. */
export function* obstaclesIn(space: Box, surroundings: Surroundings): Generator<Obstacle, undefined> {
  for (const voxel of voxelsIn({ min: voxelAt(space.min), max: voxelAt(space.max) })) {
    const type = surroundings(voxel);
    for (const shape of type ? collisionBoxes(type) : [WHOLE_VOXEL]) {
      const box = moved(shape, voxel);
      if (overlaps(box, space)) yield { ...box, isUnknown: !type };
    }
  }
}

/** How much of `wanted` the body can move along that axis. */
export function travel(body: Box, axis: number, wanted: number, surroundings: Surroundings): number {
  const swept = {
    min: withAxis(body.min, axis, body.min[axis] + Math.min(wanted, 0)),
    max: withAxis(body.max, axis, body.max[axis] + Math.max(wanted, 0)),
  };
  let allowed = wanted;
  for (const { min, max } of obstaclesIn(swept, surroundings)) {
    const room = Math.max((wanted > 0 ? min[axis] - body.max[axis] : body.min[axis] - max[axis]) - SKIN, 0);
    allowed = clamp(allowed, -room, room);
  }
  return Math.abs(allowed) < SKIN / 10 && allowed !== wanted ? 0 : allowed;
}

/**
 * The shortest shift that frees the body: "none" within `reach`, or "unknown" until more land has arrived.
 *
 * A free place lies past one of the six sides of any obstacle that the body is in. So the search takes the shortest
 * shift in hand, and if that meets an obstacle, lengthens it to clear each side in turn.
 */
export function wayOut(body: Box, reach: number, surroundings: Surroundings): Vec3 | "none" | "unknown" {
  const shifts = new ShortestFirst();
  for (let shift: Vec3 | undefined = [0, 0, 0]; shift; shift = shifts.take()) {
    const obstacle = obstaclesIn(moved(body, shift), surroundings).next().value;
    if (!obstacle) return shift;
    if (obstacle.isUnknown) return "unknown";
    for (const axis of AXES) {
      for (const past of [obstacle.max[axis] - body.min[axis] + SKIN, obstacle.min[axis] - body.max[axis] - SKIN]) {
        const longer = withAxis(shift, axis, past);
        if (past * shift[axis] >= 0 && dot(longer, longer) <= reach * reach) shifts.addOnce(longer);
      }
    }
  }
  return "none";
}

class ShortestFirst {
  private readonly seen = new Set<string>();
  /** The shortest is last. */
  private readonly waiting: { shift: Vec3; square: number }[] = [];

  addOnce(shift: Vec3): void {
    const key = shift.map((part) => Math.round(part / SKIN)).join();
    if (this.seen.has(key)) return;
    this.seen.add(key);
    const square = dot(shift, shift);
    const shorter = this.waiting.findIndex((other) => other.square <= square);
    this.waiting.splice(shorter < 0 ? this.waiting.length : shorter, 0, { shift, square });
  }

  take(): Vec3 | undefined {
    return this.waiting.pop()?.shift;
  }
}
