// How finely the land is split. A quality sets where that starts and what it may cost; a world that costs far less,
// such as one model or a small mine, is refined until it shows whole at full detail or meets the budget.

import { distance, type Vec3 } from "../space.ts";
import { quadsOf, type Selection } from "./octree.ts";

export interface Budget {
  /** A node is split when it is nearer than this many times its own size. */
  detail: number;
  nodes: number;
  quads: number;
}

export const QUALITIES = {
  lowest: { detail: 1, nodes: 800, quads: 700_000 },
  low: { detail: 1.7, nodes: 1600, quads: 1_600_000 },
  medium: { detail: 2.3, nodes: 2400, quads: 2_600_000 },
  high: { detail: 3, nodes: 3600, quads: 4_000_000 },
  ultra: { detail: 4.5, nodes: 8000, quads: 10_000_000 },
} satisfies Record<string, Budget>;

export type Quality = keyof typeof QUALITIES;
export const isQuality = (name: string): name is Quality => Object.hasOwn(QUALITIES, name);

const DETAIL = { least: 0.6, most: 24, step: 1.3 };
/** Below this share of the budget, there is usually room for another step. */
const CHEAP = 0.35;
/** After going over the budget, detail does not rise again until the eye is this far from there. */
const WARY_VOXELS = 256;

export class Detail {
  value: number;
  private overspentAt: Vec3 | undefined;

  constructor(private readonly budget: Budget) {
    this.value = budget.detail;
  }

  /** True if `value` has changed. It rises only for a view that has fully loaded. */
  adjust({ loaded, missing }: Selection, eye: Vec3): boolean {
    const before = this.value;
    const share = Math.max(loaded.length / this.budget.nodes, quadsOf(loaded) / this.budget.quads);
    const isWary = this.overspentAt !== undefined && distance(eye, this.overspentAt) < WARY_VOXELS;
    if (share > 1) {
      this.value = Math.max(before / DETAIL.step, DETAIL.least);
      this.overspentAt = eye;
    } else if (missing.length === 0 && !isWary && share < CHEAP) {
      this.value = Math.min(before * DETAIL.step, DETAIL.most);
    }
    return this.value !== before;
  }
}
