// An edit that follows the rules of placing. They are applied to voxels read for the purpose, since those in hand may
// lag behind the user's own last edit, or lie too far away to be loaded.

import { boxContains, boxOverlap, type Edit, editFor, type Placement, type StateAt } from "@voxeld/client";
import { boxAround, EVERY_VOXEL, type Vec3 } from "../space.ts";
import type { Visit } from "../visit.ts";

export type Rule = (stateAt: StateAt) => Placement[];

/** From the voxel clicked to the one in front, stairs beside that, a fence beside those, and its neighbours. */
const REACH = 4;

export async function ruledEdit({ world, blocks, bounds }: Visit, voxel: Vec3, rule: Rule): Promise<Edit> {
  const around = boxAround(voxel, REACH);
  const box = boxOverlap(around, EVERY_VOXEL) ?? around;
  const { region } = await world.region(box);
  if (region.ids.some((id) => id >= blocks.types.length)) await blocks.catchUp();
  const stateAt: StateAt = (pos) => (boxContains(box, pos) ? blocks.types[region.get(pos)] : undefined);
  const placements = rule(stateAt);
  if (placements.length === 0 || placements.some(({ pos }) => !boxContains(bounds, pos)))
    throw new Error("There is no room for it there.");
  return editFor(stateAt, placements);
}
