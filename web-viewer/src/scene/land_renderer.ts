// Puts a snapshot of the land on screen. A new one is uploaded over as many frames as its time budget needs, while
// the old one is still drawn, and then replaces it whole.

import { Material } from "@babylonjs/core/Materials/material.js";
import { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Blocks } from "../blocks.ts";
import type { Piece } from "../land/octree.ts";
import { type NodeQuads, opaqueRange, seeThroughRange, skirtRange } from "../land/quads.ts";
import type { Snapshot } from "../land/stream.ts";
import { type Box, distanceToCube, extentOf, FACES, nodeSize, subtract, type Vec3, vec3 } from "../space.ts";
import { BlockLooks } from "./block_looks.ts";
import type { Lens } from "./lens.ts";
import { LightTextures } from "./light_textures.ts";
import { NodeTextures } from "./node_textures.ts";
import { Shapes } from "./patches.ts";
import { createQuadGeometry, type Draw, MOST_QUADS, QuadPass, quadsIn } from "./quad_pass.ts";
import { ReliefTextures } from "./relief_textures.ts";
import { AIR_UNIFORMS, LAND_FRAGMENT, LAND_VERTEX, PATTERN_PERIOD } from "./shaders.ts";
import { Layer } from "./stage.ts";

const UNIFORMS = [
  "viewProjection",
  "node",
  "runStarts",
  "runSkips",
  "boundsMin",
  "boundsMax",
  "seaLevel",
  "pixelAngle",
  "reliefCorner",
  "reliefScale",
  "patternShift",
  "lighting",
];
const SAMPLERS = ["quads", "faces", "textures", "relief", "light", "noise"];
const NO_RUN = { start: 0, count: 0 };

/** The game's oceans end at 63, which is no border of any coarse cell. */
const importedSeaLevel = (blocks: Blocks) => (blocks.named("minecraft:water[level=0]") ? 63 : 1e12);

export class LandRenderer {
  readonly materials: ShaderMaterial[];
  shown: Snapshot | undefined;
  /** Of the last frame. */
  drawn = { nodes: 0, quads: 0 };
  /** No node in view is nearer than this. */
  clearance = 0;

  private readonly opaque: QuadPass;
  private readonly seeThrough: QuadPass;
  private readonly shapedOpaque: QuadPass;
  private readonly shapedSeeThrough: QuadPass;
  private readonly relief: ReliefTextures;
  private readonly light: LightTextures;
  private readonly textures = new Map<NodeQuads, NodeTextures>();
  private readonly looks: BlockLooks;
  private shapes: Shapes;
  private hasMetShapes = false;
  private uploading: Snapshot | undefined;
  private newest: Snapshot | undefined;
  private eye: Vec3 = [0, 0, 0];

  constructor(
    private readonly scene: Scene,
    private readonly blocks: Blocks,
    private readonly bounds: Box,
    private readonly seaLevel: number | undefined,
  ) {
    const geometry = createQuadGeometry(scene);
    this.relief = new ReliefTextures(scene, bounds);
    this.light = new LightTextures(scene);
    const createPass = (isSeeThrough: boolean, isShaped: boolean) =>
      new QuadPass(
        createMaterial(isSeeThrough, isShaped, scene),
        geometry,
        isSeeThrough ? Layer.SeeThrough : Layer.Opaque,
        Number(isShaped),
        (effect, draw) => {
          this.relief.bind(effect, draw.node[0], this.eye);
          this.light.bind(effect, draw.node);
        },
      );
    this.opaque = createPass(false, false);
    this.seeThrough = createPass(true, false);
    this.shapedOpaque = createPass(false, true);
    this.shapedSeeThrough = createPass(true, true);
    this.materials = [this.opaque, this.seeThrough, this.shapedOpaque, this.shapedSeeThrough].map(
      (pass) => pass.material,
    );
    this.shapes = new Shapes(blocks.types);
    this.looks = new BlockLooks(blocks, scene);
    this.bindLooks();
  }

  /** Those for shapes are not compiled until some are met. */
  get materialsInUse(): ShaderMaterial[] {
    return this.hasMetShapes ? this.materials : [this.opaque.material, this.seeThrough.material];
  }

  get isWorking(): boolean {
    return (this.uploading ?? this.newest) !== undefined || this.relief.isWorking;
  }

  /** Call when the block types or their pictures have changed. */
  updateBlocks(): void {
    this.looks.update();
    this.bindLooks();
    const earlier = this.shapes;
    this.shapes = new Shapes(this.blocks.types);
    // A mesh may arrive before the type of one of its blocks.
    const changed = this.shapes.changedSince(earlier);
    if (changed.size === 0) return;
    for (const quads of this.textures.keys()) if (quads.hasBlock((block) => changed.has(block))) this.uploadNode(quads);
  }

  offer(snapshot: Snapshot): void {
    this.newest = snapshot;
  }

  /** Works until `deadline`, a time as from performance.now(). True if the picture has changed. */
  work(eye: Vec3, deadline: number): boolean {
    const swapped = this.upload(deadline);
    const relit = this.relief.work(eye, this.shown?.isComplete ?? false, deadline);
    return swapped || relit;
  }

  /** Decides what the next frame draws. */
  prepare(lens: Lens, pixelAngle: number, isSubmerged: boolean): void {
    const { eye } = lens;
    this.eye = eye;
    const inView = (this.shown?.drawn ?? [])
      .filter((piece) => lens.maySeeCube(subtract(piece.corner, eye), nodeSize(piece.node[0])))
      .map((piece) => ({ piece, away: distanceToCube(eye, piece.corner, nodeSize(piece.node[0])) }))
      .sort((a, b) => a.away - b.away);
    this.clearance = inView[0]?.away ?? 0;
    const opaque = inView.flatMap(({ piece }) => this.drawOf(piece, opaqueRun));
    const seeThrough = inView.flatMap(({ piece }) => this.drawOf(piece, seeThroughRun, isSubmerged)).reverse();
    const shapedOpaque = inView.flatMap(({ piece }) => this.shapedDrawsOf(piece, false));
    const shapedSeeThrough = inView.flatMap(({ piece }) => this.shapedDrawsOf(piece, true)).reverse();
    this.opaque.prepare(opaque);
    this.seeThrough.prepare(seeThrough);
    this.shapedOpaque.prepare(shapedOpaque);
    this.shapedSeeThrough.prepare(shapedSeeThrough);
    this.drawn = {
      nodes: inView.length,
      quads: [...opaque, ...seeThrough, ...shapedOpaque, ...shapedSeeThrough].reduce(
        (sum, draw) => sum + quadsIn(draw),
        0,
      ),
    };

    // A swimmer sees the surface from behind.
    for (const { material } of [this.seeThrough, this.shapedSeeThrough]) material.backFaceCulling = !isSubmerged;
    for (const material of this.materials) {
      material.setVector3("boundsMin", Vector3.FromArray(subtract(this.bounds.min, eye)));
      material.setVector3("boundsMax", Vector3.FromArray(subtract(extentOf(this.bounds).max, eye)));
      material.setVector3("patternShift", Vector3.FromArray(vec3((axis) => eye[axis] % PATTERN_PERIOD)));
      material.setFloat("seaLevel", (this.seaLevel ?? importedSeaLevel(this.blocks)) - eye[1]);
      material.setFloat("pixelAngle", pixelAngle);
    }
  }

  /** True once a snapshot has gone on show. One that was begun is finished first, so that a stream cannot starve it. */
  private upload(deadline: number): boolean {
    this.uploading ??= this.newest;
    const snapshot = this.uploading;
    if (!snapshot) return false;
    if (snapshot === this.newest) this.newest = undefined;
    for (const { quads } of snapshot.drawn) {
      if (this.textures.has(quads)) continue;
      this.uploadNode(quads);
      if (performance.now() > deadline) return false;
    }
    if (!this.light.upload(snapshot.lighting, deadline)) return false;

    this.shown = snapshot;
    this.light.show(snapshot.lighting);
    this.uploading = undefined;
    this.relief.follow(snapshot.loaded);
    const inUse = new Set(snapshot.drawn.map((piece) => piece.quads));
    for (const [quads, texture] of this.textures) {
      if (inUse.has(quads)) continue;
      texture.dispose();
      this.textures.delete(quads);
    }
    return true;
  }

  private uploadNode(quads: NodeQuads): void {
    const textures = new NodeTextures(quads, this.shapes, this.scene);
    this.textures.get(quads)?.dispose();
    this.textures.set(quads, textures);
    this.hasMetShapes ||= textures.shaped !== undefined;
  }

  private bindLooks(): void {
    const { faces, pictures } = this.looks;
    for (const material of this.materials) material.setTexture("faces", faces).setTexture("textures", pictures);
  }

  private drawOf(piece: Piece, runOf: typeof opaqueRun, bothSides = false): Draw[] {
    const plain = this.textures.get(piece.quads)?.plain;
    if (!plain) return [];
    const corner = subtract(piece.corner, this.eye);
    const size = nodeSize(piece.node[0]);
    const mayFaceEye = (face: number) => bothSides || (face & 1 ? corner[face >> 1] + size > 0 : corner[face >> 1] < 0);
    const runs = FACES.map((face) => (mayFaceEye(face) ? runOf(plain.quads, face, piece.skirts) : NO_RUN));
    return runs.some((run) => run.count > 0) ? [{ texture: plain.texture, node: piece.node, corner, runs }] : [];
  }

  /** Patches are not sorted by face, so they make one run, in as many draws as the index buffer needs. */
  private shapedDrawsOf(piece: Piece, isSeeThrough: boolean): Draw[] {
    const shaped = this.textures.get(piece.quads)?.shaped;
    if (!shaped) return [];
    const [first, count] = isSeeThrough ? [shaped.opaque, shaped.seeThrough] : [0, shaped.opaque];
    return Array.from({ length: Math.ceil(count / MOST_QUADS) }, (_, part) => {
      const run = { start: first + part * MOST_QUADS, count: Math.min(count - part * MOST_QUADS, MOST_QUADS) };
      const runs = FACES.map((face) => (face === 0 ? run : NO_RUN));
      return { texture: shaped.texture, node: piece.node, corner: subtract(piece.corner, this.eye), runs };
    });
  }
}

function opaqueRun(quads: NodeQuads, face: number, skirts: number) {
  const skirt = skirts & (1 << face) ? quads.countIn(skirtRange(face)) : 0;
  return { start: quads.starts[opaqueRange(face)], count: quads.countIn(opaqueRange(face)) + skirt };
}

function seeThroughRun(quads: NodeQuads, face: number) {
  return { start: quads.starts[seeThroughRange(face)], count: quads.countIn(seeThroughRange(face)) };
}

function createMaterial(isSeeThrough: boolean, isShaped: boolean, scene: Scene): ShaderMaterial {
  const material = new ShaderMaterial(
    `${isSeeThrough ? "see-through" : "opaque"} ${isShaped ? "shapes" : "land"}`,
    scene,
    { vertexSource: LAND_VERTEX, fragmentSource: LAND_FRAGMENT },
    {
      attributes: ["position"],
      uniforms: [...UNIFORMS, ...AIR_UNIFORMS],
      samplers: SAMPLERS,
      defines: [...(isSeeThrough ? ["#define SEE_THROUGH"] : []), ...(isShaped ? ["#define SHAPED"] : [])],
      needAlphaBlending: isSeeThrough,
    },
    false,
  );
  material.sideOrientation = Material.CounterClockWiseSideOrientation;
  return material;
}
