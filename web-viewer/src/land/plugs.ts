// A plug stands in for the solid children of a node that are not loaded, so that a cave which runs into one ends in
// rock and not in sky.

import { FACES, NODE_CELLS, type Vec3, vec3, withAxis } from "../space.ts";
import { NodeQuads, opaqueRange, type Quad } from "./quads.ts";

const STONE = 1;
const HALF = NODE_CELLS / 2;
const plugs = new Map<number, NodeQuads>();

export const CHILDREN = [0, 1, 2, 3, 4, 5, 6, 7];

/** Which half of its parent a child lies in, along that axis. */
export const childSide = (child: number, axis: number) => (child >> (2 - axis)) & 1;

/** The outside of the children in `mask`, in the cells of their parent. */
export function plugFor(mask: number): NodeQuads {
  let plug = plugs.get(mask);
  if (!plug) {
    plug = NodeQuads.fromList(CHILDREN.flatMap((child) => (mask & (1 << child) ? sidesOf(child, mask) : [])));
    plugs.set(mask, plug);
  }
  return plug;
}

function sidesOf(child: number, mask: number): Quad[] {
  const facesSibling = (face: number) => childSide(child, face >> 1) === (face & 1);
  const isHidden = (face: number) => facesSibling(face) && mask & (1 << (child ^ (4 >> (face >> 1))));
  return FACES.filter((face) => !isHidden(face)).map((face) => {
    const min = vec3((axis) => childSide(child, axis) * HALF);
    const max = vec3((axis) => min[axis] + HALF - 1);
    const flattened = (corner: Vec3) => withAxis(corner, face >> 1, (face & 1 ? min : max)[face >> 1]);
    return { min: flattened(min), max: flattened(max), face, block: STONE, occlusion: 0, range: opaqueRange(face) };
  });
}
