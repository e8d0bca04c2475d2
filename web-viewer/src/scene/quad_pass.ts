// Draws nodes with one material. The vertex shader pulls quads from each node's texture, so all draws share one index
// buffer and have no vertex data, and a pool of meshes is dealt out afresh each frame to the nodes in view.

import type { Effect } from "@babylonjs/core/Materials/effect.js";
import type { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import type { BaseTexture } from "@babylonjs/core/Materials/Textures/baseTexture.js";
import { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { NODE_CELLS, type NodePos, type Vec3 } from "../space.ts";

/** Six faces of every cell, as in a node full of small blocks, and six skirts. */
export const MOST_QUADS = 6 * NODE_CELLS ** 3 + 6 * NODE_CELLS ** 2;
const DRAWS_MAX = 1 << 20;

export interface Draw {
  texture: BaseTexture;
  node: NodePos;
  /** Relative to the eye. */
  corner: Vec3;
  /** For each face, where its quads start in the texture and how many to draw. */
  runs: { start: number; count: number }[];
}

export const quadsIn = (draw: Draw) => draw.runs.reduce((sum, run) => sum + run.count, 0);

export function createQuadGeometry(scene: Scene): Geometry {
  const pattern = [0, 1, 2, 0, 2, 3];
  const indices = new Uint32Array(6 * MOST_QUADS);
  for (let index = 0; index < indices.length; index++) indices[index] = 4 * Math.floor(index / 6) + pattern[index % 6];
  const geometry = new Geometry("quads", scene);
  // Babylon draws nothing without positions, though the shader never reads them.
  geometry.setVerticesData("position", [0, 0, 0]);
  geometry.setIndices(indices);
  return geometry;
}

export class QuadPass {
  private readonly meshes: Mesh[] = [];
  private draws: Draw[] = [];

  constructor(
    readonly material: ShaderMaterial,
    private readonly geometry: Geometry,
    private readonly renderingGroup: number,
    /** Within a rendering group, passes are drawn in this order. */
    private readonly order: number,
    bindMore: (effect: Effect, draw: Draw) => void,
  ) {
    material.onBindObservable.add((mesh) => {
      const [effect, draw] = [material.getEffect(), this.draws[mesh.alphaIndex % DRAWS_MAX]];
      bindDraw(effect, draw);
      bindMore(effect, draw);
    });
  }

  /** The next frame makes these draws, in this order. */
  prepare(draws: Draw[]): void {
    this.draws = draws;
    while (this.meshes.length < draws.length) this.meshes.push(this.createMesh());
    this.meshes.forEach((mesh, index) => {
      mesh.isVisible = index < draws.length;
      if (mesh.isVisible) mesh.subMeshes[0].indexCount = 6 * quadsIn(draws[index]);
    });
  }

  private createMesh(): Mesh {
    const mesh = new Mesh(this.material.name, this.material.getScene());
    this.geometry.applyToMesh(mesh);
    mesh.releaseSubMeshes();
    new SubMesh(0, 0, 1, 0, 6, mesh, mesh, false).setBoundingInfo(mesh.getBoundingInfo());
    mesh.material = this.material;
    mesh.alphaIndex = this.order * DRAWS_MAX + this.meshes.length;
    mesh.renderingGroupId = this.renderingGroup;
    mesh.alwaysSelectAsActiveMesh = true;
    mesh.doNotSyncBoundingInfo = true;
    mesh.freezeWorldMatrix();
    return mesh;
  }
}

function bindDraw(effect: Effect, { texture, node: [lod], corner, runs }: Draw): void {
  const starts: number[] = [];
  const skips: number[] = [];
  let [drawn, end] = [0, 0];
  for (const { start, count } of runs) {
    starts.push(drawn);
    skips.push(start - end);
    drawn += count;
    end = start + count;
  }
  effect.setTexture("quads", texture);
  effect.setFloat4("node", ...corner, 1 << lod);
  effect.setArray3("runStarts", starts);
  effect.setArray3("runSkips", skips);
}
