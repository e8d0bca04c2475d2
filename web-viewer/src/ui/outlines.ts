// Outlines of the target, the selection and unsaved edits. They are SVG over the canvas, so moving the pointer draws no frame.

import type { Lens } from "../scene/lens.ts";
import { AXES, add, type Box, centerOf, dot, subtract, type Vec3, vec3 } from "../space.ts";

export interface Figure {
  extent: Box;
  /** A ball in the extent, and not its box. */
  isRound?: boolean;
}

type Segment = [Vec3, Vec3];
const NEAREST = 0.05;
const CIRCLE_STEPS = 40;

export class Outline {
  private readonly front: SVGPathElement;
  private readonly back: SVGPathElement;
  /** Dark, under the front edges, so that they show on any block. */
  private readonly halo: SVGPathElement;

  constructor(group: Element) {
    [this.back, this.halo, this.front] = group.querySelectorAll("path");
  }

  draw(figures: Figure[], lens: Lens): void {
    const lines = figures.map(({ extent, isRound }) => (isRound ? circlesOf : edgesOf)(extent, lens.eye));
    const [front, back] = [lines.flatMap((each) => each.front), lines.flatMap((each) => each.back)];
    setPath(this.front, front, lens);
    setPath(this.halo, front, lens);
    setPath(this.back, back, lens);
  }
}

function edgesOf({ min, max }: Box, eye: Vec3) {
  const edges = { front: [] as Segment[], back: [] as Segment[] };
  const facesEye = (axis: number, side: number) => (side ? eye[axis] > max[axis] : eye[axis] < min[axis]);
  for (const along of AXES) {
    const [first, second] = [(along + 1) % 3, (along + 2) % 3];
    for (const [firstSide, secondSide] of [
      [0, 0],
      [0, 1],
      [1, 0],
      [1, 1],
    ]) {
      const end = (side: number) =>
        vec3((axis) => ((axis === along ? side : axis === first ? firstSide : secondSide) ? max : min)[axis]);
      edges[facesEye(first, firstSide) || facesEye(second, secondSide) ? "front" : "back"].push([end(0), end(1)]);
    }
  }
  return edges;
}

function circlesOf(extent: Box, eye: Vec3) {
  const arcs = { front: [] as Segment[], back: [] as Segment[] };
  const center = centerOf(extent);
  const radius = center[0] - extent.min[0];
  for (const around of AXES) {
    const pointAt = (step: number) => {
      const angle = (2 * Math.PI * step) / CIRCLE_STEPS;
      return add(
        center,
        vec3((axis) => [0, Math.cos(angle), Math.sin(angle)][(axis + around) % 3]),
        radius,
      );
    };
    for (let step = 0; step < CIRCLE_STEPS; step++) {
      const start = pointAt(step);
      arcs[dot(subtract(start, center), subtract(eye, start)) > 0 ? "front" : "back"].push([start, pointAt(step + 1)]);
    }
  }
  return arcs;
}

function setPath(path: SVGPathElement, segments: Segment[], lens: Lens): void {
  const data = segments.map((segment) => projected(segment, lens)).join("");
  if (path.getAttribute("d") !== data) path.setAttribute("d", data);
}

/** As path data, with the screen from -1 to 1 on both axes. The part behind the eye is cut off. */
function projected(segment: Segment, { eye, forward, right, up }: Lens): string {
  const ends = segment.map((end) => subtract(end, eye));
  const depths = ends.map((end) => dot(end, forward));
  if (Math.max(...depths) < NEAREST) return "";
  const [from, to] = ends.map((end, index) => {
    const other = 1 - index;
    const point =
      depths[index] >= NEAREST
        ? end
        : add(end, subtract(ends[other], end), (NEAREST - depths[index]) / (depths[other] - depths[index]));
    const along = (edge: Vec3) => dot(point, edge) / dot(edge, edge) / dot(point, forward);
    return `${along(right).toFixed(4)} ${(-along(up)).toFixed(4)}`;
  });
  return `M${from}L${to}`;
}
