// A map around the camera, north (-z) up, on which a click travels.

import { boxOverlap } from "@voxeld/client";
import { decodePng } from "../blocks.ts";
import { COARSEST_LOD, clamp, NODE_CELLS, nodeSize, type Pose } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { byId, counted, onKey, setText, throttled } from "./dom.ts";
import { report } from "./messages.ts";
import { isOpen, togglePanel } from "./panels.ts";

const TILES_KEPT = 400;
const PARALLEL_DOWNLOADS = 3;
const DRAW_MS = 100;
/** A busy world's tiles are asked for again no more often than this. */
const TILE_FRESH_MS = 2000;
/** Where the ground is sought, around the height of the spawn point, and how far above it a traveller arrives. */
const GROUND_RANGE = 2048;
const ARRIVAL_HEIGHT = 30;

interface Tile {
  bitmap?: ImageBitmap;
  revision: number;
  askedAt: number;
}

export function mountMap(viewer: Viewer): void {
  const { visit, rig } = viewer;
  const canvas = byId("map-canvas", HTMLCanvasElement);
  const tiles = new Map<string, Tile>();
  const width = Math.max(visit.bounds.max[0] - visit.bounds.min[0], visit.bounds.max[2] - visit.bounds.min[2]);
  let lod = clamp(Math.ceil(Math.log2((3 * width) / canvas.width)), 0, 4);
  let downloads = 0;

  function tileAt(x: number, z: number): ImageBitmap | undefined {
    const key = `${lod}/${x}/${z}`;
    const old = tiles.get(key);
    const isFresh = old && (old.revision === visit.revision || performance.now() - old.askedAt < TILE_FRESH_MS);
    if (isFresh || downloads >= PARALLEL_DOWNLOADS) return old?.bitmap;
    const tile = { bitmap: old?.bitmap, revision: visit.revision, askedAt: performance.now() };
    tiles.delete(key);
    tiles.set(key, tile);
    if (tiles.size > TILES_KEPT) tiles.delete([...tiles.keys()][0]);
    void download(tile, x, z);
    return tile.bitmap;
  }

  async function download(tile: Tile, x: number, z: number): Promise<void> {
    downloads++;
    try {
      tile.bitmap = await decodePng((await visit.world.mapTile(lod, x, z, { rev: tile.revision })).bytes);
    } catch (error) {
      tile.revision = -1;
      report("The map could not be loaded")(error);
    }
    downloads--;
    draw();
  }

  function draw(): void {
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context || !isOpen("map")) return;
    const size = nodeSize(lod);
    const [left, top] = [0, 2].map((axis) => Math.floor(rig.pose.eye[axis] / 2 ** lod) - canvas.width / 2);
    const spanFrom = (pixel: number) =>
      Array.from({ length: canvas.width / NODE_CELLS + 1 }, (_, i) => Math.floor(pixel / NODE_CELLS) + i);
    const fromMiddle = ([x, z]: number[]) =>
      Math.hypot((x + 0.5) * size - rig.pose.eye[0], (z + 0.5) * size - rig.pose.eye[2]);
    const places = spanFrom(left).flatMap((x) => spanFrom(top).map((z) => [x, z]));
    context.reset();
    for (const [x, z] of places.sort((a, b) => fromMiddle(a) - fromMiddle(b))) {
      const bitmap = columnsOf(x * size, z * size, size) && tileAt(x, z);
      if (bitmap) context.drawImage(bitmap, x * NODE_CELLS - left, z * NODE_CELLS - top);
    }
    drawCamera(context, rig.pose);
    setText(byId("map-scale"), `${counted(canvas.width << lod, "voxel")} across`);
  }

  /** The part of a square of columns that lies inside the world. */
  function columnsOf(x: number, z: number, side: number) {
    const y = visit.info.spawn[1];
    return boxOverlap(
      { min: [x, y - GROUND_RANGE, z], max: [x + side - 1, y + GROUND_RANGE, z + side - 1] },
      visit.bounds,
    );
  }

  async function travel({ offsetX, offsetY }: MouseEvent): Promise<void> {
    const along = (axis: number, offset: number) =>
      Math.floor(rig.pose.eye[axis] + (offset / canvas.clientWidth - 0.5) * (canvas.width << lod));
    const [x, z] = [along(0, offsetX), along(2, offsetY)];
    const column = columnsOf(x, z, 1);
    const ground = column && (await visit.world.heightmap(column, { rev: visit.revision })).heights[0][0];
    const y = typeof ground === "number" ? ground + (rig.mode === "walk" ? 3 : ARRIVAL_HEIGHT) : rig.pose.eye[1];
    rig.jumpTo({ ...rig.pose, eye: [x + 0.5, y, z + 0.5] });
  }

  function zoom(steps: number): void {
    lod = clamp(lod + steps, 0, COARSEST_LOD);
  }

  canvas.addEventListener("click", (event) => travel(event).catch(report("The place could not be reached")));
  byId("map-in").addEventListener("click", () => zoom(-1));
  byId("map-out").addEventListener("click", () => zoom(1));
  onKey("KeyM", () => togglePanel("map"));
  const redraw = throttled(DRAW_MS, draw);
  viewer.ticked.listen(() => isOpen("map") && redraw());
}

function drawCamera(context: CanvasRenderingContext2D, { yaw }: Pose): void {
  const arrow = new Path2D("M0 -9L6 7L0 3L-6 7Z");
  context.translate(context.canvas.width / 2, context.canvas.height / 2);
  context.rotate(-yaw);
  context.fillStyle = "#fff";
  context.fill(arrow);
  context.stroke(arrow);
}
