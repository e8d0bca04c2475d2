// What follows from a block type's fields.

import { type BlockType, exposedFaces, FACES, fillsVoxel } from "@voxeld/client";
import { FACE_UP, vec3 } from "./space.ts";

/** A type of the world, or one of the library, which has no id until it is used. */
export type Block = Omit<BlockType, "id" | "guid">;

export const isOpaque = (type: Block) => type.type !== "gas" && type.opacity >= 1 && !type.cutout && fillsVoxel(type);

/** Whether its quads are expanded before they are drawn. The land's own shader only shrinks a quad to `size`. */
export const isShaped = (type: Block) =>
  type.cutout === true || type.shape === "plant" || (type.boxes !== undefined && !fillsVoxel(type));

/** Rectangles within the voxel. */
export const facesOf = (type: Block, face: number) => exposedFaces(type, FACES[face]);

/** Too thin or too low to cast the shadow of a whole voxel. */
export function isSlight(type: Block): boolean {
  if (!isShaped(type)) return false;
  const tops = facesOf(type, FACE_UP).filter(({ min }) => min[1] > 0.25);
  const area = tops.reduce((sum, { min, max }) => sum + (max[0] - min[0]) * (max[2] - min[2]), 0);
  return type.shape === "plant" || area < 0.6;
}

/** Channels from 0 to 255. */
export const colorOf = (type: Block) =>
  vec3((channel) => Number.parseInt(type.color.slice(1 + 2 * channel, 3 + 2 * channel), 16));
