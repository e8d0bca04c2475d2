// How finely the land is split. A quality sets where that starts and what it may cost; a world that costs far less,
// such as one model or a small mine, is refined until it shows whole at full detail or meets the budget.

import type { Piece } from "./octree.ts";

export interface Budget {
  /** A node is split when it is nearer than this many times its own size. */
  detail: number;
  nodes: number;
  quads: number;
}

export const QUALITIES = {
  low: { detail: 1.1, nodes: 900, quads: 900_000 },
  medium: { detail: 1.7, nodes: 1800, quads: 2_000_000 },
  high: { detail: 2.4, nodes: 3000, quads: 4_000_000 },
  ultra: { detail: 4, nodes: 8000, quads: 12_000_000 },
} satisfies Record<string, Budget>;

export type Quality = keyof typeof QUALITIES;
export const isQuality = (name: string): name is Quality => Object.hasOwn(QUALITIES, name);

const DETAIL = { least: 0.6, most: 24, step: 1.3 };
/** One step costs at most 1.3³ times as much, so a step from below this share stays within the budget. */
const CHEAP = 0.35;

/** The detail to use next. It rises only for a view that has fully loaded. */
export function nextDetail(detail: number, loaded: Piece[], isComplete: boolean, budget: Budget): number {
  const quads = loaded.reduce((sum, piece) => sum + piece.quads.count, 0);
  const share = Math.max(loaded.length / budget.nodes, quads / budget.quads);
  if (share > 1) return Math.max(detail / DETAIL.step, DETAIL.least);
  return share < CHEAP && isComplete ? Math.min(detail * DETAIL.step, DETAIL.most) : detail;
}
