// How every block type looks, as two textures: an array of their pictures, and a table with eight texels a type, of
// which the first six describe a face:
//
//   r: average colour, opacity   g: colour from far away, flags   b: size, 10 bits an axis   a: layer + 1, or 0

import { Constants } from "@babylonjs/core/Engines/constants.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { RawTexture2DArray } from "@babylonjs/core/Materials/Textures/rawTexture2DArray.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { BlockType } from "@voxeld/client";
import { colorOf } from "../block_traits.ts";
import type { Blocks } from "../blocks.ts";
import type { Picture } from "../pictures.ts";
import { distance, FACES, type Vec3 } from "../space.ts";

/** Texels in one row of the table. */
export const FACE_ROW = 2048;
export const FLAG_LIQUID = 1;
/** The picture has clear parts, and its alpha stands in for the block's opacity. */
export const FLAG_OWN_ALPHA = 2;
export const FLAG_CUTOUT = 4;
export const FLAG_GLOWS = 8;

const ARRAY_BYTES_MAX = 48 << 20;
const LAYER_SIDE = { least: 32, most: 256 };

export class BlockLooks {
  faces: RawTexture;
  pictures: RawTexture2DArray;
  private layers: Picture[];

  constructor(
    private readonly blocks: Blocks,
    private readonly scene: Scene,
  ) {
    this.layers = this.chooseLayers();
    this.pictures = createPictureArray(this.layers, scene);
    this.faces = createFaceTable(blocks, this.layers, scene);
  }

  /** Replaces `faces`, and `pictures` only if one has changed. */
  update(): void {
    const layers = this.chooseLayers();
    if (layers.length !== this.layers.length || layers.some((picture, layer) => picture !== this.layers[layer])) {
      this.layers = layers;
      this.pictures.dispose();
      this.pictures = createPictureArray(layers, this.scene);
    }
    this.faces.dispose();
    this.faces = createFaceTable(this.blocks, layers, this.scene);
  }

  /** Past the number of layers that the GPU allows, a face shows its average colour. Those with holes need one most. */
  private chooseLayers(): Picture[] {
    const pictures = this.blocks.pictures().sort((a, b) => Number(b.hasAlpha) - Number(a.hasAlpha));
    return pictures.slice(0, this.scene.getEngine().getCaps().texture2DArrayMaxLayerCount);
  }
}

function createPictureArray(pictures: Picture[], scene: Scene): RawTexture2DArray {
  const layers = Math.max(pictures.length, 1);
  const largest = Math.max(...pictures.map(({ bitmap }) => Math.max(bitmap.width, bitmap.height)));
  let side = LAYER_SIDE.least;
  while (side < Math.min(largest, LAYER_SIDE.most) && 4 * (2 * side) ** 2 * layers <= ARRAY_BYTES_MAX) side *= 2;

  const pixels = new Uint8Array(4 * side * side * layers);
  for (const [layer, picture] of pictures.entries()) pixels.set(picture.pixelsAt(side), 4 * side * side * layer);
  const { TEXTUREFORMAT_RGBA, TEXTURE_NEAREST_LINEAR_MIPLINEAR, TEXTURE_WRAP_ADDRESSMODE } = Constants;
  const array = new RawTexture2DArray(
    pixels,
    side,
    side,
    layers,
    TEXTUREFORMAT_RGBA,
    scene,
    true,
    false,
    TEXTURE_NEAREST_LINEAR_MIPLINEAR,
  );
  array.wrapU = array.wrapV = TEXTURE_WRAP_ADDRESSMODE;
  return array;
}

function createFaceTable(blocks: Blocks, inArray: Picture[], scene: Scene): RawTexture {
  const layers = new Map(inArray.map((picture, layer) => [picture, layer]));
  const rows = Math.ceil((8 * blocks.types.length) / FACE_ROW);
  const table = new Uint32Array(4 * FACE_ROW * rows);
  for (const type of blocks.types) {
    const pictures = FACES.map((face) => blocks.pictureOf(type, face));
    const colors = pictures.map((picture) => picture?.average ?? colorOf(type));
    const size = type.size.reduce((bits, side, axis) => bits | (Math.ceil(side * 1020) << (10 * axis)), 0);
    const far = farColor(type, colors);
    const traits =
      (type.type === "liquid" ? FLAG_LIQUID : 0) | (type.cutout ? FLAG_CUTOUT : 0) | (type.light ? FLAG_GLOWS : 0);
    pictures.forEach((picture, face) => {
      const flags = traits | (picture?.hasAlpha ? FLAG_OWN_ALPHA : 0);
      const layer = (picture && layers.get(picture)) ?? -1;
      table.set(
        [packed(colors[face], type.opacity * 255), packed(far, flags), size, layer + 1],
        4 * (8 * type.id + face),
      );
    });
  }
  const { TEXTUREFORMAT_RGBA_INTEGER, TEXTURE_NEAREST_SAMPLINGMODE, TEXTURETYPE_UNSIGNED_INTEGER } = Constants;
  return new RawTexture(
    table,
    FACE_ROW,
    rows,
    TEXTUREFORMAT_RGBA_INTEGER,
    scene,
    false,
    false,
    TEXTURE_NEAREST_SAMPLINGMODE,
    TEXTURETYPE_UNSIGNED_INTEGER,
  );
}

/** Of its faces, the one most like the block's own colour: the top of grass, but the side of a log. */
function farColor(type: BlockType, faceColors: Vec3[]): Vec3 {
  const own = colorOf(type);
  return faceColors.reduce((best, color) => (distance(color, own) < distance(best, own) ? color : best));
}

const packed = ([red, green, blue]: Vec3, last: number) => red | (green << 8) | (blue << 16) | (last << 24);
