// Keeps a relief texture for each level in step with the loaded land, a level at a time.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import type { Effect } from "@babylonjs/core/Materials/effect.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Piece } from "../land/octree.ts";
import { Relief } from "../land/relief.ts";
import { COARSEST_LOD, clamp, subtract, type Vec3 } from "../space.ts";

/** In cells. Beyond this a neighbour is across a cliff, and says nothing about the slope. */
const STEEPEST = 6;

interface Level {
  pieces: Piece[];
  /** Changes when `pieces` do. */
  signature: number;
  /** `edges` means that only the coarser level has changed, which shows little and can wait. */
  outdated: "no" | "edges" | "yes";
  relief?: Relief;
  texture?: RawTexture;
}

export class ReliefTextures {
  private readonly levels = Array.from(
    { length: COARSEST_LOD + 1 },
    (): Level => ({ pieces: [], signature: 0, outdated: "no" }),
  );
  private readonly blank: RawTexture;

  constructor(private readonly scene: Scene) {
    this.blank = this.createTexture(new Uint16Array(4), 1, 1);
  }

  follow(loaded: Piece[]): void {
    this.levels.forEach((level, lod) => {
      level.pieces = loaded.filter((piece) => piece.node[0] === lod && piece.quads.count > 0);
      const signature = level.pieces.reduce((sum, piece) => sum + piece.quads.serial, 0);
      if (signature !== level.signature) level.outdated = "yes";
      level.signature = signature;
    });
  }

  /** Rebuilds the coarsest level that needs it. False if none does. */
  rebuildOne(eye: Vec3, includeEdges: boolean): boolean {
    const lod = this.levels.findLastIndex(
      ({ outdated }) => outdated === "yes" || (includeEdges && outdated === "edges"),
    );
    if (lod < 0) return false;
    const level = this.levels[lod];
    level.outdated = "no";
    level.texture?.dispose();
    level.relief =
      level.pieces.length > 0 ? new Relief(lod, level.pieces, eye, this.levels[lod + 1]?.relief) : undefined;
    level.texture = level.relief && this.createTexture(texelsOf(level.relief), level.relief.width, level.relief.depth);
    if (this.levels[lod - 1]?.outdated === "no") this.levels[lod - 1].outdated = "edges";
    return true;
  }

  bind(effect: Effect, lod: number, eye: Vec3): void {
    const { relief, texture } = this.levels[lod];
    effect.setTexture("relief", texture ?? this.blank);
    effect.setFloat3("reliefCorner", ...subtract(relief?.corner ?? eye, eye));
    // With no relief, every fragment lies outside it.
    effect.setFloat2("reliefScale", relief ? 1 / relief.width : 1e6, relief ? 1 / relief.depth : 1e6);
  }

  private createTexture(texels: Uint16Array, width: number, depth: number): RawTexture {
    const { TEXTURE_BILINEAR_SAMPLINGMODE, TEXTURETYPE_HALF_FLOAT } = Constants;
    return RawTexture.CreateRGBATexture(
      texels,
      width,
      depth,
      this.scene,
      false,
      false,
      TEXTURE_BILINEAR_SAMPLINGMODE,
      TEXTURETYPE_HALF_FLOAT,
    );
  }
}

function texelsOf({ width, depth, ground, shadow }: Relief): Uint16Array {
  const texels = new Uint16Array(4 * width * depth);
  const rise = (from: number, to: number) => clamp(ground[to] - ground[from], -STEEPEST, STEEPEST);
  for (let z = 0; z < depth; z++) {
    for (let x = 0; x < width; x++) {
      const at = x + width * z;
      texels[4 * at] = toHalfFloat(shadow[at]);
      texels[4 * at + 1] = toHalfFloat(ground[at]);
      if (x === 0 || z === 0 || x === width - 1 || z === depth - 1) continue;
      // The Sobel operator.
      const [falling, rising] = [rise(at - 1 - width, at + 1 + width), rise(at - 1 + width, at + 1 - width)];
      texels[4 * at + 2] = toHalfFloat((2 * rise(at - 1, at + 1) + falling + rising) / 8);
      texels[4 * at + 3] = toHalfFloat((2 * rise(at - width, at + width) + falling - rising) / 8);
    }
  }
  return texels;
}

const asFloat = new Float32Array(1);
const asBits = new Uint32Array(asFloat.buffer);

/** For values below 65,504; tiny ones become 0. Babylon's own handles every case, and is several times slower. */
function toHalfFloat(value: number): number {
  asFloat[0] = value;
  const magnitude = ((asBits[0] & 0x7fffffff) >> 13) - ((127 - 15) << 10);
  return magnitude < 1024 ? 0 : ((asBits[0] >>> 16) & 0x8000) | magnitude;
}
