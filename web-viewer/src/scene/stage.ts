// Babylon's engine, scene and camera. The camera stays at the origin and the world is placed around it in doubles,
// so the picture is as steady at the edge of the world as in the middle.

import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import { Scene } from "@babylonjs/core/scene.js";
import { VIEW_DISTANCE } from "../land/octree.ts";
import type { Lens } from "./lens.ts";

/** Rendering groups. The sky follows the opaque land, so that it is shaded only where it shows. */
export const Layer = { Opaque: 0, Sky: 1, SeeThrough: 2 } as const;

/** Undefined if the browser has no WebGL2. */
export function probeGraphics(): { isSoftware: boolean } | undefined {
  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl) return undefined;
  const renderer = gl.getParameter(
    gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER,
  );
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return { isSoftware: /swiftshader|llvmpipe|software|basic render/i.test(renderer) };
}

export class Stage {
  readonly engine: Engine;
  readonly scene: Scene;
  private readonly camera: TargetCamera;
  private readonly gl: WebGL2RenderingContext | null;
  private fence: WebGLSync | null = null;

  constructor(
    readonly canvas: HTMLCanvasElement,
    antialias: boolean,
  ) {
    // Frames are drawn only on demand, so the last one must stay readable.
    const options = {
      alpha: false,
      stencil: false,
      preserveDrawingBuffer: true,
      powerPreference: "high-performance",
      doNotHandleContextLost: true,
    } as const;
    this.engine = new Engine(canvas, antialias, options);
    this.gl = canvas.getContext("webgl2");
    this.scene = new Scene(this.engine);
    this.scene.useRightHandedSystem = true;
    this.scene.detachControl();
    const inGivenOrder = (a: SubMesh, b: SubMesh) => a.getMesh().alphaIndex - b.getMesh().alphaIndex;
    for (const layer of Object.values(Layer)) {
      this.scene.setRenderingAutoClearDepthStencil(layer, false);
      this.scene.setRenderingOrder(layer, inGivenOrder, null, inGivenOrder);
    }
    this.camera = new TargetCamera("eye", Vector3.Zero(), this.scene);
    this.camera.maxZ = 2 * VIEW_DISTANCE;
  }

  get aspect(): number {
    return Math.max(this.canvas.clientWidth, 1) / Math.max(this.canvas.clientHeight, 1);
  }

  /** Whether the GPU is still at work on the last frame. */
  get isDrawing(): boolean {
    const { gl, fence } = this;
    return gl !== null && fence !== null && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED;
  }

  /** `density` is in pixels drawn for each CSS pixel. */
  resize(density: number): void {
    const pixels = (length: number) => Math.max(Math.round(length * density), 1);
    this.engine.setSize(pixels(this.canvas.clientWidth), pixels(this.canvas.clientHeight));
  }

  /** Nothing nearer than `nearest` is drawn; the farther that is, the finer the depth buffer. */
  draw(lens: Lens, nearest: number): void {
    this.camera.rotation.set(lens.pose.pitch, lens.pose.yaw, 0);
    this.camera.fov = lens.verticalAngle;
    this.camera.minZ = nearest;
    this.engine.beginFrame();
    this.scene.render();
    this.engine.endFrame();
    if (!this.gl) return;
    this.gl.deleteSync(this.fence);
    this.fence = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.gl.flush();
  }
}
