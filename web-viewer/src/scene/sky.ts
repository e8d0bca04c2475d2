import { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Lens } from "./lens.ts";
import { AIR_UNIFORMS, SKY_FRAGMENT, SKY_VERTEX } from "./shaders.ts";
import { Layer } from "./stage.ts";

const DIRECTIONS = ["forward", "right", "up"] as const;

/** One triangle over the whole screen, at the far plane. */
export class Sky {
  readonly material: ShaderMaterial;

  constructor(scene: Scene) {
    const options = { attributes: ["position"], uniforms: [...DIRECTIONS, ...AIR_UNIFORMS], samplers: ["noise"] };
    this.material = new ShaderMaterial(
      "sky",
      scene,
      { vertexSource: SKY_VERTEX, fragmentSource: SKY_FRAGMENT },
      options,
      false,
    );
    this.material.backFaceCulling = false;
    this.material.disableDepthWrite = true;

    const mesh = new Mesh("sky", scene);
    mesh.setVerticesData("position", [-1, -1, 0, 3, -1, 0, -1, 3, 0]);
    mesh.setIndices([0, 1, 2]);
    mesh.material = this.material;
    mesh.renderingGroupId = Layer.Sky;
    mesh.alwaysSelectAsActiveMesh = true;
  }

  prepare(lens: Lens): void {
    for (const name of DIRECTIONS) this.material.setVector3(name, Vector3.FromArray(lens[name]));
  }
}
