// One use of a brush: the op that is sent, and the same shape for the outline and the preview.

import type { BlockType, Op } from "@voxeld/client";
import { collisionBoxes } from "../blocks.ts";
import { add, type Box, boxAround, distance, moved, overlaps, type Vec3, vec3, voxelsIn } from "../space.ts";
import type { Target } from "./picking.ts";

export const AIR = 0;
export type Shape = "single" | "box" | "sphere";

export interface Stroke {
  op: Op;
  block: number;
  voxels: Box;
  /** For a voxel within `voxels`. */
  covers(voxel: Vec3): boolean;
}

/** Whether a stroke of this type would put something solid in that space. */
export function obstructs(stroke: Stroke, type: BlockType, space: Box): boolean {
  return [...voxelsIn(stroke.voxels)].some(
    (voxel) => stroke.covers(voxel) && collisionBoxes(type).some((box) => overlaps(moved(box, voxel), space)),
  );
}

/** A block goes against the face of the target and air goes into it. `size` is the width of a box or sphere. */
export function strokeAt({ voxel, normal }: Target, shape: Shape, size: number, block: number): Stroke {
  const outward = block === AIR ? add([0, 0, 0], normal, -1) : normal;
  const first = block === AIR ? voxel : add(voxel, normal);

  if (shape === "sphere") {
    const [center, radius] = [add(first, [0.5, 0.5, 0.5]), size / 2];
    return {
      op: { op: "sphere", center, radius, block },
      block,
      voxels: boxAround(first, Math.floor(radius)),
      covers: (other) => distance(other, first) <= radius,
    };
  }

  const side = shape === "box" ? size : 1;
  const min = vec3((axis) => first[axis] - (outward[axis] > 0 ? 0 : outward[axis] < 0 ? side - 1 : (side - 1) >> 1));
  const voxels = { min, max: vec3((axis) => min[axis] + side - 1) };
  return {
    op: shape === "box" ? { op: "box", ...voxels, block } : { op: "set", pos: first, block },
    block,
    voxels,
    covers: () => true,
  };
}
