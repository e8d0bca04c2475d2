// A block seen from a corner, with its own pictures and boxes.

import type { Extent } from "@voxeld/client";
import { type Block, facesOf } from "../block_traits.ts";
import type { Blocks } from "../blocks.ts";
import { add, centerOf, dot, subtract, type Vec3 } from "../space.ts";
import { element } from "./dom.ts";

const PIXELS = 56;
/** Where a step along each axis goes on the canvas. */
const ACROSS: Vec3 = [0.43 * PIXELS, 0, -0.43 * PIXELS];
const DOWN: Vec3 = [0.23 * PIXELS, -0.52 * PIXELS, 0.23 * PIXELS];
const ORIGIN_DOWN = 0.53 * PIXELS;

/** The faces that show: where their picture begins on the voxel, and the ways that it runs. */
const SIDES: { face: number; start: Vec3; u: Vec3; v: Vec3; shade: number }[] = [
  { face: 2, start: [0, 0, 0], u: [1, 0, 0], v: [0, 0, 1], shade: 0 },
  { face: 4, start: [0, 1, 0], u: [1, 0, 0], v: [0, -1, 0], shade: 0.16 },
  { face: 0, start: [0, 1, 1], u: [0, 0, -1], v: [0, -1, 0], shade: 0.34 },
];

export function drawBlock(type: Block, blocks: Blocks): HTMLCanvasElement {
  const canvas = element("canvas", { width: PIXELS, height: PIXELS });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) return canvas;
  context.imageSmoothingEnabled = false;
  // A pane that joins nothing is only a thin post.
  if (type.shape === "plant" || type.shape === "pane") {
    context.scale(PIXELS, PIXELS);
    paint(context, type, blocks, 0, [0, 0, 1, 1]);
    return canvas;
  }

  const nearness = (patch: Extent) => dot(centerOf(patch), [1, 1, 1]);
  const patches = SIDES.flatMap((side) => facesOf(type, side.face).map((patch) => ({ ...side, patch })));
  for (const { face, start, u, v, shade, patch } of patches.sort((a, b) => nearness(a.patch) - nearness(b.patch))) {
    const corner = add(start, [Number(face === 0), Number(face === 2), Number(face === 4)], patch.min[face >> 1]);
    const [left, top] = [PIXELS / 2 + dot(corner, ACROSS), ORIGIN_DOWN + dot(corner, DOWN)];
    context.setTransform(dot(u, ACROSS), dot(u, DOWN), dot(v, ACROSS), dot(v, DOWN), left, top);
    const [us, vs] = [u, v].map((way) => [patch.min, patch.max].map((end) => dot(subtract(end, corner), way)));
    const part: Part = [Math.min(...us), Math.min(...vs), Math.abs(us[1] - us[0]), Math.abs(vs[1] - vs[0])];
    paint(context, type, blocks, face, part);
    if (type.light) continue;
    context.globalCompositeOperation = "source-atop";
    context.fillStyle = `rgb(0 0 0 / ${shade})`;
    context.fillRect(...part);
    context.globalCompositeOperation = "source-over";
  }
  return canvas;
}

/** Of a face's unit square. */
type Part = [left: number, top: number, width: number, height: number];

function paint(context: CanvasRenderingContext2D, type: Block, blocks: Blocks, face: number, part: Part): void {
  const picture = blocks.pictureOf(type, face);
  context.globalAlpha = picture?.hasAlpha ? 1 : 0.3 + 0.7 * type.opacity;
  if (picture) {
    const { width, height } = picture.bitmap;
    context.drawImage(picture.bitmap, part[0] * width, part[1] * height, part[2] * width, part[3] * height, ...part);
  } else {
    context.fillStyle = type.color;
    context.fillRect(...part);
  }
}
