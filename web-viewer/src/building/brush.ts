// One use of a brush: the op that is sent, and the same shape for the outline and the preview.

import { collisionBoxes, type Op, type State } from "@voxeld/client";
import { add, type Box, boxAround, distance, moved, overlaps, type Vec3, vec3, voxelsIn } from "../space.ts";
import type { Target } from "./picking.ts";

export const AIR: State = { name: "air", type: "gas", size: [1, 1, 1] };
export type Shape = "single" | "box" | "sphere";

export interface Stroke {
  op: Op;
  state: State;
  voxels: Box;
  /** For a voxel within `voxels`. */
  covers(voxel: Vec3): boolean;
}

/** Whether the stroke would put something solid in that space. */
export function obstructs(stroke: Stroke, space: Box): boolean {
  const boxes = collisionBoxes(stroke.state);
  return [...voxelsIn(stroke.voxels)].some(
    (voxel) => stroke.covers(voxel) && boxes.some((box) => overlaps(moved(box, voxel), space)),
  );
}

export function strokeOfOne(pos: Vec3, state: State): Stroke {
  return { op: { op: "set", pos, block: state.name }, state, voxels: { min: pos, max: pos }, covers: () => true };
}

/** A block goes against the face of the target and air goes into it. `size` is the width of a box or sphere. */
export function strokeAt({ voxel, normal }: Target, shape: Shape, size: number, state: State): Stroke {
  const outward = state === AIR ? add([0, 0, 0], normal, -1) : normal;
  const first = state === AIR ? voxel : add(voxel, normal);
  const block = state.name;
  if (shape === "single") return strokeOfOne(first, state);

  if (shape === "sphere") {
    const [center, radius] = [add(first, [0.5, 0.5, 0.5]), size / 2];
    return {
      op: { op: "sphere", center, radius, block },
      state,
      voxels: boxAround(first, Math.floor(radius)),
      covers: (other) => distance(other, first) <= radius,
    };
  }

  const min = vec3((axis) => first[axis] - (outward[axis] > 0 ? 0 : outward[axis] < 0 ? size - 1 : (size - 1) >> 1));
  const voxels = { min, max: vec3((axis) => min[axis] + size - 1) };
  return { op: { op: "box", ...voxels, block }, state, voxels, covers: () => true };
}
