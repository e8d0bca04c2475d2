// Draws rectangles of text among the land, which hides them as it hides anything else.

import { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Vec3 } from "../space.ts";
import { Layer } from "./stage.ts";

const TEXTURES_KEPT = 192;

const VERTEX = `
precision highp float;
attribute vec3 position;
uniform mat4 viewProjection;
uniform vec3 center, right, up;
varying vec2 vPlace;

void main() {
  vPlace = 0.5 + vec2(position.x, -position.y);
  gl_Position = viewProjection * vec4(center + right * position.x + up * position.y, 1.0);
}
`;

const FRAGMENT = `
precision highp float;
uniform sampler2D lettering;
varying vec2 vPlace;

void main() {
  gl_FragColor = texture(lettering, vPlace, -0.5);
  if (gl_FragColor.a < 0.1) discard;
}
`;

export interface Label {
  /** Equal for those that `paint` the same. */
  key: string;
  paint: () => ImageData;
  /** Relative to the eye. */
  center: Vec3;
  /** Unit vectors. */
  right: Vec3;
  up: Vec3;
  height: number;
}

export class LabelPass {
  readonly material: ShaderMaterial;
  private readonly meshes: Mesh[] = [];
  /** The least recently drawn first. */
  private readonly textures = new Map<string, RawTexture>();
  private draws: (Label & { texture: RawTexture })[] = [];

  constructor(private readonly scene: Scene) {
    const options = {
      attributes: ["position"],
      uniforms: ["viewProjection", "center", "right", "up"],
      samplers: ["lettering"],
      needAlphaBlending: true,
    };
    this.material = new ShaderMaterial(
      "labels",
      scene,
      { vertexSource: VERTEX, fragmentSource: FRAGMENT },
      options,
      false,
    );
    this.material.backFaceCulling = false;
    // They are drawn before water and glass, which must not paint over those in front.
    this.material.forceDepthWrite = true;
    this.material.onBindObservable.add((mesh) => {
      const { texture, center, right, up, height } = this.draws[-1 - mesh.alphaIndex];
      const size = texture.getSize();
      const width = (height * size.width) / size.height;
      const effect = this.material.getEffect();
      effect.setTexture("lettering", texture);
      effect.setFloat3("center", ...center);
      effect.setFloat3("right", right[0] * width, right[1] * width, right[2] * width);
      effect.setFloat3("up", up[0] * height, up[1] * height, up[2] * height);
    });
  }

  /** The next frame draws these, the nearest of which is first. */
  prepare(labels: Label[]): void {
    this.draws = labels.map((label) => ({ ...label, texture: this.textureOf(label) }));
    for (const [key, texture] of this.textures) {
      if (this.textures.size <= Math.max(TEXTURES_KEPT, labels.length)) break;
      texture.dispose();
      this.textures.delete(key);
    }
    while (this.meshes.length < labels.length) this.meshes.push(this.createMesh());
    for (const [index, mesh] of this.meshes.entries()) mesh.isVisible = index < labels.length;
  }

  private textureOf({ key, paint }: Label): RawTexture {
    let texture = this.textures.get(key);
    if (!texture) {
      const { data, width, height } = paint();
      texture = RawTexture.CreateRGBATexture(new Uint8Array(data.buffer), width, height, this.scene);
    }
    this.textures.delete(key);
    this.textures.set(key, texture);
    return texture;
  }

  private createMesh(): Mesh {
    const mesh = new Mesh("label", this.scene);
    mesh.setVerticesData("position", [-0.5, -0.5, 0, 0.5, -0.5, 0, 0.5, 0.5, 0, -0.5, 0.5, 0]);
    mesh.setIndices([0, 1, 2, 0, 2, 3]);
    mesh.material = this.material;
    mesh.alphaIndex = -1 - this.meshes.length;
    mesh.renderingGroupId = Layer.SeeThrough;
    mesh.alwaysSelectAsActiveMesh = true;
    return mesh;
  }
}
