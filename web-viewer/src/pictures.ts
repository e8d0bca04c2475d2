// A texture, decoded.

import { type Vec3, vec3 } from "./space.ts";

export async function decodePng(bytes: Uint8Array): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([bytes.slice()], { type: "image/png" }));
}

export class Picture {
  readonly average: Vec3;
  readonly hasAlpha: boolean;
  private scaled: Uint8ClampedArray | undefined;

  /** Of a strip of frames, only the first is kept. */
  static async decode(png: Uint8Array): Promise<Picture> {
    const bitmap = await decodePng(png);
    const { width, height } = bitmap;
    const isStrip = height > width && height % width === 0;
    return new Picture(isStrip ? await createImageBitmap(bitmap, 0, 0, width, width) : bitmap);
  }

  private constructor(readonly bitmap: ImageBitmap) {
    const pixels = this.stretched(32);
    const sums = [0, 0, 0];
    let coverage = 0;
    for (let at = 0; at < pixels.length; at += 4) {
      for (let channel = 0; channel < 3; channel++) sums[channel] += pixels[at + channel] * pixels[at + 3];
      coverage += pixels[at + 3];
    }
    this.average = vec3((channel) => Math.round(sums[channel] / Math.max(coverage, 1)));
    this.hasAlpha = coverage < (255 * pixels.length) / 4;
  }

  /** RGBA, stretched to a square. Clear pixels get the average colour, so that mipmaps have no dark fringe. */
  pixelsAt(side: number): Uint8ClampedArray {
    const pixels = this.stretched(side);
    if (this.hasAlpha)
      for (let at = 0; at < pixels.length; at += 4) if (pixels[at + 3] === 0) pixels.set(this.average, at);
    return pixels;
  }

  /** Enlarged pixels stay crisp. */
  private stretched(side: number): Uint8ClampedArray {
    if (this.scaled?.length === 4 * side * side) return this.scaled;
    const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("The browser has no memory left for textures.");
    context.imageSmoothingEnabled = Math.max(this.bitmap.width, this.bitmap.height) > side;
    context.imageSmoothingQuality = "high";
    context.drawImage(this.bitmap, 0, 0, side, side);
    this.scaled = context.getImageData(0, 0, side, side).data;
    return this.scaled;
  }
}
