// Shows an edit before the server has answered. Around the stroke the server's quads are cut away, and the faces
// there are found again one voxel at a time, by the rules of docs/formats.md.

import { type BlockType, boxOverlap, fillsVoxel, nodeBox, nodesIn } from "@voxeld/client";
import { facesOf, isOpaque } from "../block_traits.ts";
import type { Lighting } from "../land/near_light.ts";
import type { Piece } from "../land/octree.ts";
import { NodeQuads, opaqueRange, type Quad, RANGE_COUNT, seeThroughRange, uAxisOf, vAxisOf } from "../land/quads.ts";
import {
  AXES,
  add,
  type Box,
  FACES,
  faceNormal,
  grown,
  moved,
  nodeCorner,
  nodeKey,
  subtract,
  type Vec3,
  voxelsIn,
  withAxis,
} from "../space.ts";
import type { Stroke } from "./brush.ts";

export type TypeAt = (voxel: Vec3) => BlockType;

/** The voxels that a preview of this stroke reads. */
export const voxelsAround = (stroke: Stroke) => grown(stroke.voxels, 2);

/** `typeAt` gives the world with the stroke in it. */
export function withStroke(pieces: Piece[], stroke: Stroke, typeAt: TypeAt): Piece[] {
  const changed = grown(stroke.voxels, 1);
  const byNode = new Map(pieces.map((piece) => [nodeKey(piece.node), piece]));
  for (const node of nodesIn(changed, 0)) {
    const piece = byNode.get(nodeKey(node));
    const corner = nodeCorner(node);
    const { min, max } = boxOverlap(changed, nodeBox(node)) ?? changed;
    const cells = { min: subtract(min, corner), max: subtract(max, corner) };
    const quads = [
      ...(piece ? quadsOutside(piece.quads, cells) : []),
      ...quadsWithin(cells, (cell) => typeAt(add(corner, cell))),
    ];
    byNode.set(nodeKey(node), { node, corner, skirts: piece?.skirts ?? 0, quads: NodeQuads.fromList(quads) });
  }
  return [...byNode.values()].filter((piece) => piece.quads.count > 0);
}

/** The light stays as it is, but for a guess at the voxels that the stroke may open. */
export function lightingWithStroke(lighting: Lighting, stroke: Stroke): Lighting {
  const nodes = new Map(lighting.nodes);
  for (const node of nodesIn(grown(stroke.voxels, 1), 0)) {
    const cells = moved(stroke.voxels, subtract([0, 0, 0], nodeCorner(node)));
    const light = nodes.get(nodeKey(node));
    if (light) nodes.set(nodeKey(node), light.withOpened(cells));
  }
  return { ...lighting, nodes };
}

function* quadsOutside(quads: NodeQuads, hole: Box): Generator<Quad> {
  for (let range = 0; range < RANGE_COUNT; range++) {
    for (const quad of quads.inRange(range)) {
      const overlap = boxOverlap(quad, hole);
      if (!overlap) {
        yield quad;
        continue;
      }
      // Trim the quad down to the overlap, keeping each piece that comes off.
      for (const axis of AXES) {
        if (quad.min[axis] < overlap.min[axis]) yield { ...quad, max: withAxis(quad.max, axis, overlap.min[axis] - 1) };
        if (quad.max[axis] > overlap.max[axis]) yield { ...quad, min: withAxis(quad.min, axis, overlap.max[axis] + 1) };
        quad.min = withAxis(quad.min, axis, overlap.min[axis]);
        quad.max = withAxis(quad.max, axis, overlap.max[axis]);
      }
    }
  }
}

function quadsWithin(cells: Box, typeAt: TypeAt): Quad[] {
  const quads: Quad[] = [];
  for (const cell of voxelsIn(cells)) {
    const type = typeAt(cell);
    if (type.type === "gas") continue;
    for (const face of FACES) {
      const front = add(cell, faceNormal(face));
      const other = typeAt(front);
      const reaches =
        type.shape !== "plant" && facesOf(type, face).every(({ min }) => min[face >> 1] === 1 - (face & 1));
      if (reaches && (isOpaque(other) || (other === type && fillsVoxel(other)))) continue;
      const range = type.opacity < 1 ? seeThroughRange(face) : opaqueRange(face);
      quads.push({ min: cell, max: cell, face, block: type.id, occlusion: occlusionOf(front, face, typeAt), range });
    }
  }
  return quads;
}

function occlusionOf(front: Vec3, face: number, typeAt: TypeAt): number {
  const [u, v] = [faceNormal(2 * uAxisOf(face)), faceNormal(2 * vAxisOf(face))];
  const darkens = (alongU: number, alongV: number) => Number(isOpaque(typeAt(add(add(front, u, alongU), v, alongV))));
  let bits = 0;
  for (let corner = 0; corner < 4; corner++) {
    const [alongU, alongV] = [corner & 1 ? 1 : -1, corner & 2 ? 1 : -1];
    const sides = darkens(alongU, 0) + darkens(0, alongV);
    bits |= (sides === 2 ? 3 : sides + darkens(alongU, alongV)) << (2 * corner);
  }
  return bits;
}
