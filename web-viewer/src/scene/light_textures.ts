// The light of the near nodes on the GPU, a 3D texture each:
//
//   r: sky light   g: block light   b: 1 where there is sky light   a: 1 where there is block light
//
// Dividing the filtered levels by those weights leaves opaque voxels out of the average.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import type { Effect } from "@babylonjs/core/Materials/effect.js";
import { RawTexture3D } from "@babylonjs/core/Materials/Textures/rawTexture3D.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { unpackLight } from "@voxeld/client";
import type { Lighting } from "../land/near_light.ts";
import { LIGHT_SIDE, type NodeLight } from "../land/node_light.ts";
import { type NodePos, nodeKey } from "../space.ts";

const TEXELS = Uint32Array.from({ length: 256 }, (_, level) => {
  const { sky, block } = unpackLight(level);
  return (17 * sky) | ((17 * block) << 8) | (sky ? 0xff0000 : 0) | (block ? 0xff000000 : 0);
});

export class LightTextures {
  private readonly textures = new Map<NodeLight, RawTexture3D>();
  private readonly blank: RawTexture3D;
  private shown: Lighting | undefined;

  constructor(private readonly scene: Scene) {
    this.blank = this.createTexture(new Uint8Array(1), 1);
  }

  /** Works until `deadline`. True once all is there. */
  upload({ nodes }: Lighting, deadline: number): boolean {
    for (const light of nodes.values()) {
      if (this.textures.has(light)) continue;
      this.textures.set(light, this.createTexture(light.assemble(), LIGHT_SIDE));
      if (performance.now() > deadline) return false;
    }
    return true;
  }

  /** Call once it is uploaded. */
  show(lighting: Lighting): void {
    this.shown = lighting;
    const inUse = new Set(lighting.nodes.values());
    for (const [light, texture] of this.textures) {
      if (inUse.has(light)) continue;
      texture.dispose();
      this.textures.delete(light);
    }
  }

  bind(effect: Effect, node: NodePos): void {
    const light = node[0] === 0 ? this.shown?.nodes.get(nodeKey(node)) : undefined;
    const texture = light && this.textures.get(light);
    effect.setTexture("light", texture ?? this.blank);
    effect.setFloat2("lighting", (texture && this.shown?.reach) ?? 0, this.shown?.gloom ?? 0);
  }

  private createTexture(levels: Uint8Array, side: number): RawTexture3D {
    const texels = new Uint32Array(levels.length);
    for (let index = 0; index < levels.length; index++) texels[index] = TEXELS[levels[index]];
    const { TEXTUREFORMAT_RGBA, TEXTURE_BILINEAR_SAMPLINGMODE, TEXTURE_CLAMP_ADDRESSMODE } = Constants;
    const texture = new RawTexture3D(
      new Uint8Array(texels.buffer),
      side,
      side,
      side,
      TEXTUREFORMAT_RGBA,
      this.scene,
      false,
      false,
      TEXTURE_BILINEAR_SAMPLINGMODE,
    );
    texture.wrapU = texture.wrapV = texture.wrapR = TEXTURE_CLAMP_ADDRESSMODE;
    return texture;
  }
}
