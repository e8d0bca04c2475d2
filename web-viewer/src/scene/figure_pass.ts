// Draws the boxes that movers are made of, all in one call.

import { VertexBuffer } from "@babylonjs/core/Buffers/buffer.js";
import { Material } from "@babylonjs/core/Materials/material.js";
import { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { TOWARDS_SUN } from "../land/relief.ts";
import type { Block3d } from "../people/looks.ts";
import { add, FACES, faceNormal, vec3 } from "../space.ts";
import { Layer } from "./stage.ts";

const BLOCKS_MAX = 8192;
const PER_BLOCK = ["center", "edgeX", "edgeY", "edgeZ", "paint"];

const VERTEX = `
precision highp float;
attribute vec3 position;
attribute vec3 normal;
${PER_BLOCK.map((name) => `attribute vec3 ${name};`).join("\n")}
uniform mat4 viewProjection;
uniform float night;
varying vec3 vColor;

void main() {
  mat3 edges = mat3(edgeX, edgeY, edgeZ);
  vec3 outward = normalize(edges * normal);
  float light = 0.68 + 0.1 * outward.y + 0.3 * max(dot(outward, vec3(${TOWARDS_SUN.join(", ")})), 0.0);
  vColor = paint * light * (1.0 - 0.45 * night);
  gl_Position = viewProjection * vec4(center + edges * position, 1.0);
}
`;

const FRAGMENT = `
precision highp float;
varying vec3 vColor;

void main() {
  gl_FragColor = vec4(vColor, 1.0);
}
`;

/** Anticlockwise, seen from outside. */
function cornersOf(face: number): number[] {
  const normal = faceNormal(face);
  const u = vec3((axis) => normal[(axis + 2) % 3]);
  const v = vec3((axis) => Math.abs(normal[(axis + 1) % 3]));
  return [0, 1, 3, 2].flatMap((bits) =>
    add(add(add([0, 0, 0], normal, 0.5), u, (bits & 1) - 0.5), v, (bits >> 1) - 0.5),
  );
}

export class FigurePass {
  readonly material: ShaderMaterial;
  private readonly mesh: Mesh;
  private readonly buffers: VertexBuffer[];

  constructor(scene: Scene) {
    const options = { attributes: ["position", "normal", ...PER_BLOCK], uniforms: ["viewProjection", "night"] };
    this.material = new ShaderMaterial(
      "figures",
      scene,
      { vertexSource: VERTEX, fragmentSource: FRAGMENT },
      options,
      false,
    );
    this.material.sideOrientation = Material.CounterClockWiseSideOrientation;

    this.mesh = new Mesh("figures", scene);
    this.mesh.setVerticesData("position", FACES.flatMap(cornersOf));
    this.mesh.setVerticesData(
      "normal",
      FACES.flatMap((face) => Array(4).fill(faceNormal(face)).flat()),
    );
    this.mesh.setIndices(FACES.flatMap((face) => [0, 1, 2, 0, 2, 3].map((corner) => 4 * face + corner)));
    const layout = { updatable: true, stride: 3, size: 3, instanced: true };
    this.buffers = PER_BLOCK.map(
      (name) => new VertexBuffer(scene.getEngine(), new Float32Array(3 * BLOCKS_MAX), name, layout),
    );
    for (const buffer of this.buffers) this.mesh.setVerticesBuffer(buffer);
    this.mesh.material = this.material;
    this.mesh.renderingGroupId = Layer.Opaque;
    this.mesh.alwaysSelectAsActiveMesh = true;
  }

  /** The next frame draws these, whose centres are relative to the eye. The last are left out if there are too many. */
  prepare(blocks: Block3d[], night: number): void {
    const count = Math.min(blocks.length, BLOCKS_MAX);
    this.mesh.isVisible = count > 0;
    if (count === 0) return;
    const columns = this.buffers.map(() => new Float32Array(3 * count));
    for (let index = 0; index < count; index++) {
      const { center, edges, color } = blocks[index];
      for (const [column, triple] of [center, ...edges, color].entries()) columns[column].set(triple, 3 * index);
    }
    for (const [column, buffer] of this.buffers.entries()) buffer.updateDirectly(columns[column], 0);
    this.mesh.forcedInstanceCount = count;
    this.material.setFloat("night", night);
  }
}
