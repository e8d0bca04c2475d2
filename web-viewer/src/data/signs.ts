// The signs near the eye, and where on each block its text goes.

import { type BlockType, boxesOf, boxOverlap, chunkOf, nodeBox } from "@voxeld/client";
import {
  add,
  type Box,
  centerOf,
  DEGREE,
  distance,
  EVERY_VOXEL,
  grown,
  subtract,
  type Vec3,
  voxelAt,
} from "../space.ts";
import type { Visit } from "../visit.ts";
import { NearData } from "./near_data.ts";
import { type SignText, signTextOf } from "./sign_text.ts";

const REACH_VOXELS = 32;
const SIGNS_MAX = 64;
const RESELECT_VOXELS = 2;
/** How far text stands off its block, so that the two do not flicker. */
const GAP = 0.015;
/** Minecraft's sixteenths of a turn. */
const ROTATIONS: Record<string, number> = { south: 0, west: 4, north: 8, east: 12 };
const SLANTED_BOARD = { width: 0.85, thickness: 0.18 };

/** An upright rectangle with text on it. One without a `normal` turns to the eye. */
export interface Board {
  text: string;
  center: Vec3;
  normal?: Vec3;
  width: number;
  height: number;
}

const sizeOf = ({ min, max }: Box) => subtract(max, min);
const volumeOf = (box: Box) => sizeOf(box).reduce((volume, side) => volume * side);

/** On both broad sides of the block's largest box if that is thin, and else on all four. */
export function boardsOf(voxel: Vec3, type: BlockType, { front, back }: SignText): Board[] {
  if (type.type !== "solid" || type.shape === "plant")
    return [{ text: front, center: add(voxel, [0.5, 0.75, 0.5]), width: 1, height: 0.5 }];
  const box = boxesOf(type).reduce((largest, each) => (volumeOf(each) > volumeOf(largest) ? each : largest));
  const [x, height, z] = sizeOf(box);
  const middle = centerOf(box);
  const board = (rotation: number, text: string, center: Vec3, width: number, thickness: number): Board => {
    const normal: Vec3 = [-Math.sin(22.5 * rotation * DEGREE), 0, Math.cos(22.5 * rotation * DEGREE)];
    return { text, center: add(add(voxel, center), normal, thickness / 2 + GAP), normal, width, height };
  };

  const { rotation, facing = "" } = type.properties ?? {};
  const turn = rotation === undefined ? ROTATIONS[facing] : Number(rotation);
  if (type.name.startsWith("minecraft:") && turn % 4 === 2) {
    const { width, thickness } = SLANTED_BOARD;
    return [front, back].map((text, side) => board(turn + 8 * side, text, [0.5, middle[1], 0.5], width, thickness));
  }
  const behind = (4 * Math.round(turn / 4) + 8) % 16;
  return Object.values(ROTATIONS).flatMap((side) => {
    const [width, thickness] = side % 8 === 0 ? [x, z] : [z, x];
    return width < thickness / 2 ? [] : [board(side, side === behind ? back : front, middle, width, thickness)];
  });
}

export class Signs {
  /** The same list until something changes. */
  boards: Board[] = [];
  /** The voxels whose blocks must be known. */
  voxelsNeeded: Box[] = [];
  private readonly data: NearData;
  private all: { pos: Vec3; text: SignText }[] | undefined;
  private selectedAt: Vec3 | undefined;
  private lacksBlocks = false;

  constructor(private readonly visit: Visit) {
    this.data = new NearData(visit.world, visit.commits);
    this.data.changed.listen(() => {
      this.all = this.selectedAt = undefined;
    });
    for (const { changed } of [visit.voxels, visit.blocks])
      changed.listen(() => {
        this.selectedAt = undefined;
      });
  }

  get isLoading(): boolean {
    return this.data.isLoading || this.lacksBlocks;
  }

  /** Call every frame. */
  update(eye: Vec3, revision: number): void {
    const around = grown(nodeBox([0, ...chunkOf(voxelAt(eye))]), REACH_VOXELS);
    this.data.want(boxOverlap(around, EVERY_VOXEL) ?? around, revision);
    if (this.selectedAt && distance(eye, this.selectedAt) < RESELECT_VOXELS) return;
    this.selectedAt = eye;
    this.all ??= [...(this.data.held ?? [])].flatMap(({ pos, data }) => {
      const text = signTextOf(data);
      return text ? [{ pos, text }] : [];
    });
    const near = this.all
      .map((sign) => ({ ...sign, away: distance(sign.pos, eye) }))
      .filter(({ away }) => away <= REACH_VOXELS)
      .sort((a, b) => a.away - b.away)
      .slice(0, SIGNS_MAX)
      .map((sign) => ({ ...sign, type: this.visit.typeAt(sign.pos) }));
    this.voxelsNeeded = near.map(({ pos }) => ({ min: pos, max: pos }));
    this.lacksBlocks = near.some(({ type }) => !type);
    const boards = near.flatMap(({ pos, type, text }) => (type ? boardsOf(pos, type, text) : []));
    if (JSON.stringify(boards) !== JSON.stringify(this.boards)) this.boards = boards;
  }
}
