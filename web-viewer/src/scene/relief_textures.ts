// Keeps a relief texture for each level in step with the loaded land, within a time budget.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import type { Effect } from "@babylonjs/core/Materials/effect.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Piece } from "../land/octree.ts";
import { Relief } from "../land/relief.ts";
import { type Box, COARSEST_LOD, subtract, type Vec3 } from "../space.ts";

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
  private job: Generator<void, void> | undefined;
  private lastLod = Infinity;

  constructor(
    private readonly scene: Scene,
    private readonly bounds: Box,
  ) {
    this.blank = this.createTexture(new Uint8ClampedArray(4), 1, 1);
  }

  get isWorking(): boolean {
    return this.levels.some((level) => level.outdated !== "no") || this.job !== undefined;
  }

  follow(loaded: Piece[]): void {
    this.levels.forEach((level, lod) => {
      level.pieces = loaded.filter((piece) => piece.node[0] === lod && piece.quads.count > 0);
      const signature = level.pieces.reduce((sum, piece) => sum + piece.quads.serial, 0);
      if (signature !== level.signature) level.outdated = "yes";
      level.signature = signature;
    });
  }

  /** Works until `deadline`, and for one row at least. True if a texture has changed. */
  work(eye: Vec3, includeEdges: boolean, deadline: number): boolean {
    let hasChanged = false;
    do {
      this.job ??= this.nextJob(eye, includeEdges);
      if (this.job?.next().done) {
        this.job = undefined;
        hasChanged = true;
      } else if (!this.job) {
        break;
      }
    } while (performance.now() < deadline);
    return hasChanged;
  }

  /** Levels take turns, from coarse to fine, so that none starves in a long flight. */
  private nextJob(eye: Vec3, includeEdges: boolean): Generator<void, void> | undefined {
    const due = [...this.levels.keys()].filter((lod) => {
      const { outdated } = this.levels[lod];
      return outdated === "yes" || (includeEdges && outdated === "edges");
    });
    const lod = due.findLast((each) => each < this.lastLod) ?? due.at(-1);
    this.lastLod = lod ?? Infinity;
    return lod === undefined ? undefined : this.rebuild(lod, eye);
  }

  private *rebuild(lod: number, eye: Vec3): Generator<void, void> {
    const level = this.levels[lod];
    const { pieces } = level;
    level.outdated = "no";
    const relief = pieces.some((piece) => piece.quads.tops) ? new Relief(lod, pieces, eye, this.bounds) : undefined;
    const texels = relief && (yield* relief.build(pieces, this.levels[lod + 1]?.relief));
    level.texture?.dispose();
    level.relief = relief;
    level.texture = relief && texels && this.createTexture(texels, relief.width, relief.depth);
    if (this.levels[lod - 1]?.outdated === "no") this.levels[lod - 1].outdated = "edges";
  }

  bind(effect: Effect, lod: number, eye: Vec3): void {
    const { relief, texture } = this.levels[lod];
    const { corner, cell, width, depth } = relief ?? { corner: eye, cell: 1, width: 1, depth: 1 };
    effect.setTexture("relief", texture ?? this.blank);
    effect.setFloat3("reliefCorner", ...subtract(corner, eye));
    effect.setFloat3("reliefScale", 1 / (width * cell), 1 / cell, 1 / (depth * cell));
  }

  private createTexture(texels: Uint8ClampedArray, width: number, depth: number): RawTexture {
    const bytes = new Uint8Array(texels.buffer);
    return RawTexture.CreateRGBATexture(
      bytes,
      width,
      depth,
      this.scene,
      false,
      false,
      Constants.TEXTURE_BILINEAR_SAMPLINGMODE,
    );
  }
}
