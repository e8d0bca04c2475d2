// One tiling texture for the shaders: the slope of ripples in red and green, clouds in blue, their shade in alpha.

import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import type { Scene } from "@babylonjs/core/scene.js";

const SIDE = 256;

function random(x: number, y: number, seed: number): number {
  let bits = Math.imul(x + 374761 * y + 668265 * seed, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return ((bits ^ (bits >>> 13)) >>> 0) / 2 ** 32;
}

/** Value noise about 0.5, with `blobs` across the tile in its first octave. */
function fractal(blobs: number, octaves: number): Float32Array {
  const field = new Float32Array(SIDE * SIDE).fill(0.5);
  const ease = (part: number) => part * part * (3 - 2 * part);
  for (let octave = 0; octave < octaves; octave++) {
    const period = blobs << octave;
    const lattice = Float32Array.from(
      { length: period ** 2 },
      (_, i) => random(i % period, Math.floor(i / period), period) - 0.5,
    );
    const at = (x: number, y: number) => lattice[(x % period) + period * (y % period)];
    const weight = 0.6 * 0.55 ** octave;
    for (let index = 0; index < field.length; index++) {
      const u = ((index % SIDE) * period) / SIDE;
      const v = (Math.floor(index / SIDE) * period) / SIDE;
      const x = Math.floor(u);
      const y = Math.floor(v);
      const above = at(x, y) + (at(x + 1, y) - at(x, y)) * ease(u - x);
      const below = at(x, y + 1) + (at(x + 1, y + 1) - at(x, y + 1)) * ease(u - x);
      field[index] += weight * (above + (below - above) * ease(v - y));
    }
  }
  return field;
}

export function createNoiseTexture(scene: Scene): RawTexture {
  const [waves, clouds] = [fractal(24, 2), fractal(7, 6)];
  const shifted = (field: Float32Array, index: number, by: number) => field[(index + by) % field.length];
  const pixels = new Uint8ClampedArray(4 * SIDE * SIDE);
  for (let index = 0; index < SIDE * SIDE; index++) {
    pixels[4 * index] = 128 + 900 * (shifted(waves, index, 1) - waves[index]);
    pixels[4 * index + 1] = 128 + 900 * (shifted(waves, index, SIDE) - waves[index]);
    pixels[4 * index + 2] = 255 * clouds[index];
    pixels[4 * index + 3] = 255 * shifted(clouds, index, 2 + SIDE);
  }
  const texture = RawTexture.CreateRGBATexture(
    new Uint8Array(pixels.buffer),
    SIDE,
    SIDE,
    scene,
    true,
    false,
    Texture.TRILINEAR_SAMPLINGMODE,
  );
  texture.wrapU = texture.wrapV = Texture.WRAP_ADDRESSMODE;
  return texture;
}
