// Where to look to see what a commit did.

import { type Commit, nodeBox, voxelOf, type World } from "@voxeld/client";
import { type Box, centerOf, distance, type Vec3, vec3 } from "../space.ts";

/** A box is shown whole if it is this small across, or if it is not too far across and its change is dense. */
const SMALL_VOXELS = 64;
const DENSE = { mostVoxels: 1000, changedPerSquare: 0.02 };

/** The commit's box. The middle of a wide one may be empty, so of that it is the part in the chunk nearest the eye. */
export async function siteOf(
  world: World,
  { revision, changed, min, max, data_min, data_max }: Commit,
  eye: Vec3,
): Promise<Box | undefined> {
  if (!min || !max) return data_min && data_max && { min: data_min, max: data_max };
  const across = distance(min, max);
  const isDense = across <= DENSE.mostVoxels && changed >= DENSE.changedPerSquare * across ** 2;
  if (across <= SMALL_VOXELS || isDense) return { min, max };

  const span = { from: revision - 1, to: revision };
  const boxes = (await world.changes({ ...span, runs: false })).chunks.map(({ chunk }) => nodeBox([0, ...chunk]));
  const [nearest] = boxes.sort((a, b) => distance(centerOf(a), eye) - distance(centerOf(b), eye));
  const [{ chunk, runs = [] }] = (await world.changes({ ...span, ...nearest })).chunks;
  const ends = runs.flatMap(([start, length]) => [voxelOf(chunk, start), voxelOf(chunk, start + length - 1)]);
  const corner = (extreme: (a: number, b: number) => number) =>
    ends.reduce((a, b) => vec3((axis) => extreme(a[axis], b[axis])));
  return { min: corner(Math.min), max: corner(Math.max) };
}
