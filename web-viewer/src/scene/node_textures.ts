// One node's quads on the GPU.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { type NodeQuads, QUAD_ROW } from "../land/quads.ts";
import { PATCH_WORDS, type Shapes } from "./patches.ts";

export class NodeTextures {
  readonly plain: { texture: RawTexture; quads: NodeQuads } | undefined;
  readonly shaped: { texture: RawTexture; opaque: number; seeThrough: number } | undefined;

  constructor(quads: NodeQuads, shapes: Shapes, scene: Scene) {
    const { plain, patches } = shapes.split(quads);
    if (plain.count > 0) this.plain = { texture: createTexture(plain.words, 2, scene), quads: plain };
    if (!patches) return;
    const { words, opaque, seeThrough } = patches;
    this.shaped = { texture: createTexture(words, PATCH_WORDS, scene), opaque, seeThrough };
  }

  dispose(): void {
    this.plain?.texture.dispose();
    this.shaped?.texture.dispose();
  }
}

function createTexture(words: Uint32Array, wordsEach: 2 | 4, scene: Scene): RawTexture {
  return new RawTexture(
    words,
    QUAD_ROW,
    words.length / (wordsEach * QUAD_ROW),
    wordsEach === 2 ? Constants.TEXTUREFORMAT_RG_INTEGER : Constants.TEXTUREFORMAT_RGBA_INTEGER,
    scene,
    false,
    false,
    Constants.TEXTURE_NEAREST_SAMPLINGMODE,
    Constants.TEXTURETYPE_UNSIGNED_INTEGER,
  );
}
