import { add, axesOf, dot, normalized, type Pose, type Vec3 } from "../space.ts";

/** The tangent of half the view across the shorter side of the screen. */
const SHORT_SIDE_SLOPE = 0.62;

/** What a camera with this pose sees on a screen of this shape. */
export class Lens {
  readonly eye: Vec3;
  readonly forward: Vec3;
  /** From the middle of the screen to its right and top edges, one unit ahead. */
  readonly right: Vec3;
  readonly up: Vec3;
  readonly verticalAngle: number;
  private readonly inwardNormals: Vec3[];

  constructor(
    readonly pose: Pose,
    aspect: number,
  ) {
    const { forward, right, up } = axesOf(pose);
    const upSlope = Math.min(SHORT_SIDE_SLOPE / Math.min(aspect, 1), 0.95);
    const rightSlope = upSlope * aspect;
    this.eye = pose.eye;
    this.forward = forward;
    this.right = add([0, 0, 0], right, rightSlope);
    this.up = add([0, 0, 0], up, upSlope);
    this.verticalAngle = 2 * Math.atan(upSlope);
    this.inwardNormals = [-1, 1].flatMap((side) => [
      add(forward, right, side / rightSlope),
      add(forward, up, side / upSlope),
    ]);
  }

  /** `x` and `y` run from -1 at the left and bottom to 1 at the right and top. */
  rayThrough(x: number, y: number): Vec3 {
    return normalized(add(add(this.forward, this.right, x), this.up, y));
  }

  /** `corner` is relative to the eye. */
  maySeeCube(corner: Vec3, size: number): boolean {
    return this.inwardNormals.every(
      (normal) =>
        dot(normal, corner) + size * (Math.max(normal[0], 0) + Math.max(normal[1], 0) + Math.max(normal[2], 0)) >= 0,
    );
  }
}
