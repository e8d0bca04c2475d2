// Puts a snapshot of the land on screen. A new one is uploaded over as many frames as its time budget needs, while
// the old one is still drawn, and then replaces it whole.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import { Material } from "@babylonjs/core/Materials/material.js";
import { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Blocks } from "../blocks.ts";
import type { Piece } from "../land/octree.ts";
import { type NodeQuads, opaqueRange, QUAD_ROW, seeThroughRange, skirtRange } from "../land/quads.ts";
import type { Snapshot } from "../land/stream.ts";
import { type Box, distanceToCube, extentOf, FACES, nodeSize, subtract, type Vec3, vec3 } from "../space.ts";
import { BlockLooks } from "./block_looks.ts";
import type { Lens } from "./lens.ts";
import { createQuadGeometry, type Draw, QuadPass, quadsIn } from "./quad_pass.ts";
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
];
const SAMPLERS = ["quads", "faces", "textures", "relief", "noise"];

export class LandRenderer {
  readonly materials: ShaderMaterial[];
  shown: Snapshot | undefined;
  /** Of the last frame. */
  drawn = { nodes: 0, quads: 0 };
  /** No node in view is nearer than this. */
  clearance = 0;

  private readonly opaque: QuadPass;
  private readonly seeThrough: QuadPass;
  private readonly relief: ReliefTextures;
  private readonly textures = new Map<NodeQuads, RawTexture>();
  private looks: BlockLooks | undefined;
  private uploading: Snapshot | undefined;
  private newest: Snapshot | undefined;
  private eye: Vec3 = [0, 0, 0];

  constructor(
    private readonly scene: Scene,
    private readonly bounds: Box,
    private readonly seaLevel: number | undefined,
  ) {
    const geometry = createQuadGeometry(scene);
    this.relief = new ReliefTextures(scene, bounds);
    const createPass = (name: string, isSeeThrough: boolean, layer: number) =>
      new QuadPass(createMaterial(name, isSeeThrough, scene), geometry, layer, (effect, draw) =>
        this.relief.bind(effect, draw.lod, this.eye),
      );
    this.opaque = createPass("opaque land", false, Layer.Opaque);
    this.seeThrough = createPass("see-through land", true, Layer.SeeThrough);
    this.materials = [this.opaque.material, this.seeThrough.material];
  }

  get isWorking(): boolean {
    return (this.uploading ?? this.newest) !== undefined || this.relief.isWorking;
  }

  useBlocks(blocks: Blocks): void {
    const old = this.looks;
    this.looks = new BlockLooks(blocks, this.scene);
    for (const material of this.materials)
      material.setTexture("faces", this.looks.faces).setTexture("textures", this.looks.pictures);
    old?.dispose();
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
    this.opaque.prepare(opaque);
    this.seeThrough.prepare(seeThrough);
    this.drawn = {
      nodes: inView.length,
      quads: [...opaque, ...seeThrough].reduce((sum, draw) => sum + quadsIn(draw), 0),
    };

    // A swimmer sees the surface from behind.
    this.seeThrough.material.backFaceCulling = !isSubmerged;
    for (const material of this.materials) {
      material.setVector3("boundsMin", Vector3.FromArray(subtract(this.bounds.min, eye)));
      material.setVector3("boundsMax", Vector3.FromArray(subtract(extentOf(this.bounds).max, eye)));
      material.setVector3("patternShift", Vector3.FromArray(vec3((axis) => eye[axis] % PATTERN_PERIOD)));
      material.setFloat("seaLevel", this.seaLevel === undefined ? 1e12 : this.seaLevel - eye[1]);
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
      this.textures.set(quads, createQuadTexture(quads, this.scene));
      if (performance.now() > deadline) return false;
    }

    this.shown = snapshot;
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

  private drawOf(piece: Piece, runOf: typeof opaqueRun, bothSides = false): Draw[] {
    const texture = this.textures.get(piece.quads);
    const corner = subtract(piece.corner, this.eye);
    const size = nodeSize(piece.node[0]);
    const mayFaceEye = (face: number) => bothSides || (face & 1 ? corner[face >> 1] + size > 0 : corner[face >> 1] < 0);
    const runs = FACES.map((face) => (mayFaceEye(face) ? runOf(piece, face) : { start: 0, count: 0 }));
    return texture && runs.some((run) => run.count > 0) ? [{ texture, lod: piece.node[0], corner, runs }] : [];
  }
}

function opaqueRun({ quads, skirts }: Piece, face: number) {
  const skirt = skirts & (1 << face) ? quads.countIn(skirtRange(face)) : 0;
  return { start: quads.starts[opaqueRange(face)], count: quads.countIn(opaqueRange(face)) + skirt };
}

function seeThroughRun({ quads }: Piece, face: number) {
  return { start: quads.starts[seeThroughRange(face)], count: quads.countIn(seeThroughRange(face)) };
}

function createMaterial(name: string, isSeeThrough: boolean, scene: Scene): ShaderMaterial {
  const material = new ShaderMaterial(
    name,
    scene,
    { vertexSource: LAND_VERTEX, fragmentSource: LAND_FRAGMENT },
    {
      attributes: ["position"],
      uniforms: [...UNIFORMS, ...AIR_UNIFORMS],
      samplers: SAMPLERS,
      defines: isSeeThrough ? ["#define SEE_THROUGH"] : [],
      needAlphaBlending: isSeeThrough,
    },
    false,
  );
  material.sideOrientation = Material.CounterClockWiseSideOrientation;
  return material;
}

function createQuadTexture({ words }: NodeQuads, scene: Scene): RawTexture {
  const { TEXTUREFORMAT_RG_INTEGER, TEXTURE_NEAREST_SAMPLINGMODE, TEXTURETYPE_UNSIGNED_INTEGER } = Constants;
  const rows = words.length / (2 * QUAD_ROW);
  return new RawTexture(
    words,
    QUAD_ROW,
    rows,
    TEXTUREFORMAT_RG_INTEGER,
    scene,
    false,
    false,
    TEXTURE_NEAREST_SAMPLINGMODE,
    TEXTURETYPE_UNSIGNED_INTEGER,
  );
}
