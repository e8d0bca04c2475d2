// The land of one level as a height field, worked out from its meshes. It gives the shaders what single quads cannot:
// shadows, the lie of a far hillside, and the depth of water. Anything that overhangs shades all that is under it.

import { type Box, clamp, NODE_CELLS, nodeSize, normalized, type Vec3 } from "../space.ts";
import type { Piece } from "./octree.ts";
import { NO_TOP } from "./quads.ts";

/** For each cell towards the sun along x, a sunbeam moves half a cell along z, and rises this far. */
const SUN_RISE = 0.85;
export const TOWARDS_SUN = normalized([1, SUN_RISE, 0.5]);

/** The field reaches at most this many nodes from the camera. */
const REACH_NODES = 8;
/** In cells from `corner`: the height of a column with nothing in it. */
const ABYSS = -2000;
/** In cells. Beyond this a neighbour is across a cliff, and says nothing about the slope. */
const STEEPEST = 6;
/** How far away, in cells, higher ground counts as hiding the sky. */
const HOLLOW_REACH = 3;

/** How a byte holds the height of the shadow above the ground, which may be as low as `-least` cells. */
export const SHADOW_CODE = { stepsPerCell: 5, least: 3 };

export class Relief {
  readonly cell: number;
  /** In voxels. Heights are in cells above it, and those near the camera fit in a byte. */
  readonly corner: Vec3;
  readonly width: number;
  readonly depth: number;
  /** By x + width·z: the top of the column, and the height below which it is in shadow. */
  private readonly ground: Float32Array;
  private readonly shadow: Float32Array;

  /** `pieces` are the loaded nodes of this level, at least one with tops. */
  constructor(
    lod: number,
    pieces: Piece[],
    eye: Vec3,
    private readonly bounds: Box,
  ) {
    const size = nodeSize(lod);
    const span = (axis: number) => {
      const center = Math.floor(eye[axis] / size);
      const places = pieces.map((piece) => clamp(piece.node[axis + 1], center - REACH_NODES, center + REACH_NODES));
      return [Math.min(...places) * size, (Math.max(...places) - Math.min(...places) + 1) * NODE_CELLS];
    };
    const [[x, width], [z, depth]] = [span(0), span(2)];
    this.cell = 1 << lod;
    this.corner = [x, this.floorUnder(pieces, eye), z];
    this.width = width;
    this.depth = depth;
    this.ground = new Float32Array(width * depth).fill(ABYSS);
    this.shadow = new Float32Array(width * depth);
  }

  /**
   * Pauses after each row, so that it can be spread over frames, and returns the texels. `coarser` fills in
   * what the pieces do not cover.
   */
  *build(pieces: Piece[], coarser: Relief | undefined): Generator<void, Uint8ClampedArray> {
    const ceilings = this.raiseGround(pieces);
    for (let z = this.depth - 1; z >= 0; z--) {
      if (coarser) this.borrowGround(z, coarser, ceilings);
      this.castShadows(z, coarser);
      yield;
    }
    const texels = new Uint8ClampedArray(4 * this.width * this.depth);
    for (let z = 0; z < this.depth; z++) {
      this.encodeRow(z, texels);
      yield;
    }
    return texels;
  }

  /**
   * Four bytes a column: its height, or 0 if that is unknown; its shadow; how squarely its slope faces the sun; and
   * how open it is to the sky. Software renderers filter bytes several times as fast as half floats.
   */
  private encodeRow(z: number, texels: Uint8ClampedArray): void {
    const { width, depth, ground, shadow } = this;
    const rise = (from: number, to: number) => clamp(ground[to] - ground[from], -STEEPEST, STEEPEST);
    const wall = (from: number, step: number) => clamp(ground[from + HOLLOW_REACH * step] - ground[from], 0, STEEPEST);
    const inward = (place: number, size: number) => clamp(place, HOLLOW_REACH, size - 1 - HOLLOW_REACH);
    for (let x = 0; x < width; x++) {
      const own = x + width * z;
      const at = inward(x, width) + width * inward(z, depth);
      // The Sobel operator.
      const falling = rise(at - 1 - width, at + 1 + width);
      const rising = rise(at - 1 + width, at + 1 - width);
      const slopeX = (2 * rise(at - 1, at + 1) + falling + rising) / 8;
      const slopeZ = (2 * rise(at - width, at + width) + falling - rising) / 8;
      const facing = TOWARDS_SUN[1] - slopeX * TOWARDS_SUN[0] - slopeZ * TOWARDS_SUN[2];
      const enclosed = (wall(at, 1) + wall(at, -1) + wall(at, width) + wall(at, -width)) / (4 * STEEPEST);
      texels[4 * own] = ground[own];
      texels[4 * own + 1] = (shadow[own] - ground[own] + SHADOW_CODE.least) * SHADOW_CODE.stepsPerCell;
      texels[4 * own + 2] = (255 * facing) / Math.sqrt(slopeX * slopeX + 1 + slopeZ * slopeZ);
      texels[4 * own + 3] = 255 * (1 - 0.55 * enclosed);
    }
  }

  /** Just below the lowest surface, unless that would put the camera's own height out of a byte's reach. */
  private floorUnder(pieces: Piece[], eye: Vec3): number {
    const floors = pieces.filter((piece) => piece.quads.tops).map((piece) => piece.corner[1]);
    const highest = Math.min(
      Math.max(...floors) + NODE_CELLS * this.cell,
      (Math.floor(eye[1] / this.cell) + 96) * this.cell,
    );
    return Math.max(Math.min(...floors) - 4 * this.cell, highest - 254 * this.cell);
  }

  /** Returns, for each column of nodes, the height up to which this level knows the land. */
  private raiseGround(pieces: Piece[]): Float32Array {
    const ceilings = new Float32Array((this.width * this.depth) / NODE_CELLS ** 2).fill(ABYSS);
    for (const { corner, quads } of pieces) {
      const [left, floor, back] = corner.map((place, axis) => (place - this.corner[axis]) / this.cell);
      if (left < 0 || left >= this.width || back < 0 || back >= this.depth) continue;
      const column = this.nodeColumn(left, back);
      ceilings[column] = Math.max(ceilings[column], floor + NODE_CELLS);
      quads.tops?.forEach((top, index) => {
        const at = left + (index >> 5) + this.width * (back + (index & 31));
        if (top !== NO_TOP && floor + top > this.ground[at]) this.ground[at] = floor + top;
      });
    }
    return ceilings;
  }

  private borrowGround(z: number, coarser: Relief, ceilings: Float32Array): void {
    for (let x = 0; x < this.width; x++) {
      const at = x + this.width * z;
      const rough = this.sample(coarser, coarser.ground, x, z);
      if (this.ground[at] === ABYSS || rough > ceilings[this.nodeColumn(x, z)] + 4) this.ground[at] = rough;
    }
  }

  /** Sweeps away from the sun: a column is shaded by those that the beam crosses, up to the next that it meets squarely. */
  private castShadows(z: number, coarser: Relief | undefined): void {
    const { width, depth, ground, shadow } = this;
    for (let x = width - 1; x >= 0; x--) {
      const at = x + width * z;
      if (x >= width - 2 || z === depth - 1) {
        shadow[at] = coarser ? this.shadowFromOutside(x, z, coarser) : ABYSS;
        continue;
      }
      const grazed = (ground[at + 1] + ground[at + 1 + width]) / 2;
      const met = Math.max(ground[at + 2 + width], shadow[at + 2 + width]);
      shadow[at] = Math.max(grazed - SUN_RISE, met - 2 * SUN_RISE, ABYSS);
    }
  }

  private shadowFromOutside(x: number, z: number, coarser: Relief): number {
    const isInWorld = (axis: number, place: number) => this.corner[axis] + place * this.cell <= this.bounds.max[axis];
    if (!isInWorld(0, x + 2) || !isInWorld(2, z + 1)) return ABYSS;
    return this.sample(coarser, coarser.shadow, x + 2, z + 1) - 2 * SUN_RISE;
  }

  /** A field of the coarser level over one of our cells, in our units. */
  private sample(coarser: Relief, field: Float32Array, x: number, z: number): number {
    const { corner, cell } = this;
    const coarseX = Math.floor((corner[0] - coarser.corner[0] + x * cell) / coarser.cell);
    const coarseZ = Math.floor((corner[2] - coarser.corner[2] + z * cell) / coarser.cell);
    if (coarseX < 0 || coarseX >= coarser.width || coarseZ < 0 || coarseZ >= coarser.depth) return ABYSS;
    const height = field[coarseX + coarser.width * coarseZ] * coarser.cell + coarser.corner[1];
    return Math.max((height - corner[1]) / cell, ABYSS);
  }

  private nodeColumn(x: number, z: number): number {
    return (x >> 5) + (this.width >> 5) * (z >> 5);
  }
}
