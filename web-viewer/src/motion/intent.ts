import type { Vec3 } from "../space.ts";

/** What the user is asking of the camera during one frame, whatever the device. */
export interface Intent {
  /** Right, up and forward, each from -1 to 1. */
  move: Vec3;
  isHurried: boolean;
  /** In radians since the last frame. */
  yaw: number;
  pitch: number;
  /** Steps of the wheel, or their like from a pinch; positive is closer. */
  zoom: number;
  /** Right and up, in heights of the screen. */
  pan: [number, number];
}

export const noIntent = (): Intent => ({ move: [0, 0, 0], isHurried: false, yaw: 0, pitch: 0, zoom: 0, pan: [0, 0] });
