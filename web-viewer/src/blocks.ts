// A world's block types and the pictures on them.

import { type BlockType, FACES, type World } from "@voxeld/client";
import { Signal } from "./signal.ts";
import { type Box, type Vec3, vec3 } from "./space.ts";

const PARALLEL_DOWNLOADS = 4;

export const isFullSize = (type: BlockType) => type.size.every((side) => side >= 1);
export const isOpaque = (type: BlockType) => type.type !== "gas" && type.opacity >= 1 && isFullSize(type);

/** Channels from 0 to 255. */
export const colorOf = (type: BlockType) =>
  vec3((channel) => Number.parseInt(type.color.slice(1 + 2 * channel, 3 + 2 * channel), 16));

/** The block's box within its voxel. */
export function blockExtent({ size: [x, y, z] }: BlockType): Box {
  return { min: [(1 - x) / 2, 0, (1 - z) / 2], max: [(1 + x) / 2, y, (1 + z) / 2] };
}

/** What of the block stops a walker, within its voxel. */
export const collisionBoxes = (type: BlockType): Box[] => (type.type === "solid" ? [blockExtent(type)] : []);

export async function decodePng(bytes: Uint8Array): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([bytes.slice()], { type: "image/png" }));
}

export class Picture {
  readonly average: Vec3;
  readonly hasAlpha: boolean;

  constructor(readonly bitmap: ImageBitmap) {
    const pixels = this.pixelsAt(32);
    const sums = [0, 0, 0];
    let coverage = 0;
    for (let at = 0; at < pixels.length; at += 4) {
      for (let channel = 0; channel < 3; channel++) sums[channel] += pixels[at + channel] * pixels[at + 3];
      coverage += pixels[at + 3];
    }
    this.average = vec3((channel) => Math.round(sums[channel] / Math.max(coverage, 1)));
    this.hasAlpha = coverage < (255 * pixels.length) / 4;
  }

  /** RGBA, stretched to a square. Enlarged pixels stay crisp. */
  pixelsAt(side: number): Uint8ClampedArray {
    const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("The browser has no memory left for textures.");
    context.imageSmoothingEnabled = Math.max(this.bitmap.width, this.bitmap.height) > side;
    context.imageSmoothingQuality = "high";
    context.drawImage(this.bitmap, 0, 0, side, side);
    return context.getImageData(0, 0, side, side).data;
  }
}

export class Blocks {
  readonly changed = new Signal();
  /** By id. */
  types: readonly BlockType[] = [];
  isLoading = false;
  private byName = new Map<string, Picture>();

  constructor(private readonly world: World) {}

  pictures(): Picture[] {
    return [...this.byName.values()];
  }

  pictureOf(type: BlockType, face: number): Picture | undefined {
    return this.byName.get(type.textures[FACES[face]] ?? "");
  }

  /** Takes effect at once, and again when the pictures have been fetched anew. */
  async update(types: readonly BlockType[]): Promise<void> {
    this.types = types;
    this.changed.emit();
    if (this.isLoading) return;
    this.isLoading = true;
    for (let fetchedFor: readonly BlockType[] = []; fetchedFor !== this.types; ) {
      fetchedFor = this.types;
      this.byName = await this.fetchPictures();
      this.changed.emit();
    }
    this.isLoading = false;
  }

  private async fetchPictures(): Promise<Map<string, Picture>> {
    const waiting = [...new Set(this.types.flatMap((type) => Object.values(type.textures)))];
    const pictures = new Map<string, Picture>();
    const download = async () => {
      for (let name = waiting.shift(); name !== undefined; name = waiting.shift()) {
        // A texture need not have been uploaded yet, and the block's colour shows until it is.
        const bitmap = await this.world
          .texture(name)
          .then(decodePng)
          .catch(() => undefined);
        const picture = bitmap ? new Picture(bitmap) : this.byName.get(name);
        if (picture) pictures.set(name, picture);
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, download));
    return pictures;
  }
}
