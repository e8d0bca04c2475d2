// A map around the camera, north (-z) up, on which a click travels. It marks the spawn point and where you came from.

import { boxOverlap } from "@voxeld/client";
import { decodePng } from "../pictures.ts";
import { COARSEST_LOD, centerOf, clamp, extentOf, nodeSize, type Pose, type Vec3, vec3, voxelAt } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { byId, counted, onKey, setText, throttled } from "./dom.ts";
import { report } from "./messages.ts";
import { isOpen, togglePanel } from "./panels.ts";

/** A pixel is 2^zoom voxels wide. */
const ZOOM = { least: -5, opening: 4, most: COARSEST_LOD };
/** A marker for a place off the map stays this many pixels inside its edge. */
const MARGIN_PIXELS = 9;
const MARKERS = {
  spawn: { color: "#8fd460", path: new Path2D("M-5 5V-1L0 -6L5 -1V5Z") },
  departure: { color: "#ffc260", path: new Path2D("M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0") },
  camera: { color: "#fff", path: new Path2D("M0 -9L6 7L0 3L-6 7Z") },
};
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
  const backButton = byId("map-back", HTMLButtonElement);
  const extent = extentOf(visit.bounds);
  const width = Math.max(extent.max[0] - extent.min[0], extent.max[2] - extent.min[2]);
  /** Where the user has travelled from, the latest last. */
  const departures: Pose[] = [];
  let zoom = clamp(Math.ceil(Math.log2(width / canvas.width)), ZOOM.least, ZOOM.opening);
  let downloads = 0;

  function tileAt(lod: number, x: number, z: number): ImageBitmap | undefined {
    const key = `${lod}/${x}/${z}`;
    const old = tiles.get(key);
    const isFresh = old && (old.revision === visit.revision || performance.now() - old.askedAt < TILE_FRESH_MS);
    if (isFresh || downloads >= PARALLEL_DOWNLOADS) return old?.bitmap;
    const tile = { bitmap: old?.bitmap, revision: visit.revision, askedAt: performance.now() };
    tiles.delete(key);
    tiles.set(key, tile);
    if (tiles.size > TILES_KEPT) tiles.delete([...tiles.keys()][0]);
    void download(tile, lod, x, z);
    return tile.bitmap;
  }

  async function download(tile: Tile, lod: number, x: number, z: number): Promise<void> {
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

  /** The voxel at the map's top left. The map follows the camera, but does not leave the world. */
  function corner(): Vec3 {
    const across = canvas.width * 2 ** zoom;
    return vec3((axis) => {
      const [least, most] = [extent.min[axis], extent.max[axis] - across];
      const place =
        least > most ? centerOf(extent)[axis] - across / 2 : clamp(rig.pose.eye[axis] - across / 2, least, most);
      return Math.floor(place / 2 ** zoom) * 2 ** zoom;
    });
  }

  function draw(): void {
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context || !isOpen("map")) return;
    const [scale, lod, origin] = [2 ** zoom, Math.max(zoom, 0), corner()];
    const [size, across] = [nodeSize(lod), canvas.width * scale];
    const pixelOf = (axis: number, voxel: number) => (voxel - origin[axis]) / scale;
    const tilesAlong = (axis: number) =>
      Array.from({ length: Math.ceil(across / size) + 1 }, (_, i) => Math.floor(origin[axis] / size) + i);
    const fromCamera = ([x, z]: number[]) =>
      Math.hypot((x + 0.5) * size - rig.pose.eye[0], (z + 0.5) * size - rig.pose.eye[2]);
    const places = tilesAlong(0).flatMap((x) => tilesAlong(2).map((z) => [x, z]));
    context.reset();
    context.imageSmoothingEnabled = false;
    for (const [x, z] of places.sort((a, b) => fromCamera(a) - fromCamera(b))) {
      const bitmap = columnsOf(x * size, z * size, size) && tileAt(lod, x, z);
      if (bitmap) context.drawImage(bitmap, pixelOf(0, x * size), pixelOf(2, z * size), size / scale, size / scale);
    }

    const mark = (marker: keyof typeof MARKERS, place: Vec3, turn = 0) => {
      const [x, y] = [0, 2].map((axis) =>
        clamp(pixelOf(axis, place[axis]), MARGIN_PIXELS, canvas.width - MARGIN_PIXELS),
      );
      context.setTransform(Math.cos(turn), -Math.sin(turn), Math.sin(turn), Math.cos(turn), x, y);
      context.fillStyle = MARKERS[marker].color;
      context.fill(MARKERS[marker].path);
      context.stroke(MARKERS[marker].path);
    };
    mark("spawn", visit.info.spawn);
    for (const { eye } of departures.slice(-1)) mark("departure", eye);
    mark("camera", rig.pose.eye, rig.pose.yaw);
    setText(byId("map-scale"), `${counted(across, "voxel")} across`);
    setText(byId("map-place"), `You are at ${voxelAt(rig.pose.eye).join(", ")}.`);
    backButton.disabled = departures.length === 0;
  }

  /** The part of a square of columns that lies inside the world. */
  function columnsOf(x: number, z: number, side: number) {
    const y = visit.info.spawn[1];
    return boxOverlap(
      { min: [x, y - GROUND_RANGE, z], max: [x + side - 1, y + GROUND_RANGE, z + side - 1] },
      visit.bounds,
    );
  }

  async function travel(place: Vec3): Promise<void> {
    const [x, , z] = vec3((axis) => clamp(Math.floor(place[axis]), visit.bounds.min[axis], visit.bounds.max[axis]));
    const column = columnsOf(x, z, 1);
    const ground = column && (await visit.world.heightmap(column, { rev: visit.revision })).heights[0][0];
    const above = (height: number): Vec3 => [x + 0.5, typeof ground === "number" ? ground + height : place[1], z + 0.5];
    departures.push(rig.pose);
    if (rig.mode === "orbit") viewer.orbitAround(above(1), Math.min(2 * ARRIVAL_HEIGHT, width));
    else viewer.travelTo({ ...rig.pose, eye: above(rig.mode === "walk" ? 3 : clamp(width / 4, 3, ARRIVAL_HEIGHT)) });
  }

  function placeUnder({ offsetX, offsetY }: MouseEvent): Vec3 {
    const [left, , top] = corner();
    const scale = (canvas.width * 2 ** zoom) / canvas.clientWidth;
    return [left + offsetX * scale, rig.pose.eye[1], top + offsetY * scale];
  }

  function zoomBy(steps: number): void {
    zoom = clamp(zoom + steps, ZOOM.least, ZOOM.most);
  }

  const reportTravel = report("The place could not be reached");
  canvas.addEventListener("click", (event) => travel(placeUnder(event)).catch(reportTravel));
  byId("map-spawn").addEventListener("click", () => travel(visit.info.spawn).catch(reportTravel));
  backButton.addEventListener("click", () => viewer.travelTo(departures.pop() ?? rig.pose));
  byId("map-in").addEventListener("click", () => zoomBy(-1));
  byId("map-out").addEventListener("click", () => zoomBy(1));
  onKey("KeyM", () => togglePanel("map"));
  const redraw = throttled(DRAW_MS, draw);
  viewer.ticked.listen(() => isOpen("map") && redraw());
}
