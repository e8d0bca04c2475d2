// Chooses the nodes to load and to draw. A node is drawn until all of its children that matter have arrived, and
// stays loaded beneath them, so that levels swap in either direction with no gap. Whatever a selection does not visit
// is dropped, which bounds memory however far the camera goes.

import { boxOverlap, nodeBox, nodesIn } from "@voxeld/client";
import {
  add,
  type Box,
  boxAround,
  COARSEST_LOD,
  distanceToCube,
  dot,
  FACES,
  faceNormal,
  type NodePos,
  nodeCorner,
  nodeKey,
  nodeSize,
  subtract,
  type Vec3,
  vec3,
  voxelAt,
} from "../space.ts";
import { childSide, plugFor } from "./plugs.ts";
import type { NodeQuads } from "./quads.ts";

/** Land is clear up to 8,000 voxels away, and has faded into the sky at this distance. */
export const VIEW_DISTANCE = 9600;
/** Within this distance, children that show nothing from outside are loaded too, for their caves. */
const CAVE_DISTANCE = 56;
/** What is loaded stays so until this much farther than where it was needed. */
const SLACK = 1.2;

export interface NodeContent {
  quads: NodeQuads;
  etag: string;
  /** The masks of the mesh header, with a bit for each child. */
  children: number;
  seen: number;
  solid: number;
}

export interface Viewpoint {
  eye: Vec3;
  forward: Vec3;
  /** A node is split when it is nearer than this many times its own size. */
  detail: number;
}

/** Quads at a place. `skirts` has a bit for each face whose skirt is drawn. */
export interface Piece {
  node: NodePos;
  corner: Vec3;
  quads: NodeQuads;
  skirts: number;
}

export interface Selection {
  /** Covers the view once, with no overlap. */
  drawn: Piece[];
  /** Every node in memory, split or not. */
  loaded: Piece[];
  /** The most urgent first. */
  missing: LandNode[];
}

export class LandNode {
  readonly corner: Vec3;
  readonly size: number;
  content: NodeContent | undefined;
  isSplit = false;
  /** Lower is loaded sooner. */
  priority = 0;

  constructor(
    readonly pos: NodePos,
    readonly key: string,
  ) {
    this.corner = nodeCorner(pos);
    this.size = nodeSize(pos[0]);
  }

  distanceFrom(point: Vec3): number {
    return distanceToCube(point, this.corner, this.size);
  }
}

export class Octree {
  private nodes = new Map<string, LandNode>();

  constructor(private readonly bounds: Box) {}

  loadedNodes(): LandNode[] {
    return [...this.nodes.values()].filter((node) => node.content);
  }

  select(view: Viewpoint): Selection {
    const walk = new Walk(this.nodes, view, this.bounds);
    const reach = boxOverlap(boxAround(voxelAt(view.eye), VIEW_DISTANCE), this.bounds);
    for (const root of reach ? nodesIn(reach, COARSEST_LOD) : []) walk.visitRoot(root);
    this.nodes = walk.visited;
    return walk.finish();
  }
}

const childOf = ([lod, ...place]: NodePos, child: number): NodePos => [
  lod - 1,
  ...vec3((axis) => 2 * place[axis] + childSide(child, axis)),
];

/** One descent from the roots. */
class Walk {
  readonly visited = new Map<string, LandNode>();
  private readonly leaves: Piece[] = [];
  private readonly plugs: Piece[] = [];
  /** The places that a leaf or a plug of exactly that size fills. */
  private readonly filled = new Set<string>();

  constructor(
    private readonly known: Map<string, LandNode>,
    private readonly view: Viewpoint,
    private readonly bounds: Box,
  ) {}

  visitRoot(pos: NodePos): void {
    if (this.distanceTo(pos) > VIEW_DISTANCE) return;
    const root = this.keep(pos);
    root.priority = this.priorityOf(root);
    if (root.content) this.visit(root, root.content);
  }

  finish(): Selection {
    for (const leaf of this.leaves) {
      const [lod, ...place] = leaf.node;
      for (const face of FACES) {
        if (!this.filled.has(nodeKey([lod, ...add(place, faceNormal(face))]))) leaf.skirts |= 1 << face;
      }
    }
    const nodes = [...this.visited.values()];
    return {
      drawn: [...this.leaves, ...this.plugs].filter((piece) => piece.quads.count > 0),
      loaded: nodes.flatMap((node) => (node.content ? [pieceOf(node, node.content.quads)] : [])),
      missing: nodes.filter((node) => !node.content).sort((a, b) => a.priority - b.priority),
    };
  }

  private visit(node: LandNode, content: NodeContent): void {
    const children = this.childrenToShow(node, content);
    // Siblings share a priority, as none is drawn until all are there.
    for (const child of children.values()) if (!child.content) child.priority = this.priorityOf(node);
    node.isSplit = children.size > 0 && (node.isSplit || [...children.values()].every((child) => child.content));
    if (!node.isSplit) {
      this.leaves.push(pieceOf(node, content.quads));
      this.filled.add(node.key);
      return;
    }

    let plugged = 0;
    for (let index = 0; index < 8; index++) {
      const child = children.get(index);
      if (child?.content) {
        this.visit(child, child.content);
      } else if (content.solid & (1 << index)) {
        plugged |= 1 << index;
        this.filled.add(nodeKey(childOf(node.pos, index)));
      }
    }
    if (plugged) this.plugs.push(pieceOf(node, plugFor(plugged)));
  }

  /** By child index; empty if the node is fine enough as it is. */
  private childrenToShow(node: LandNode, content: NodeContent): Map<number, LandNode> {
    const children = new Map<number, LandNode>();
    if (node.distanceFrom(this.view.eye) >= this.view.detail * node.size * (node.isSplit ? SLACK : 1)) return children;
    for (let index = 0; index < 8; index++) {
      if (!((content.seen | content.children) & (1 << index))) continue;
      const pos = childOf(node.pos, index);
      const slack = this.known.has(nodeKey(pos)) ? SLACK : 1;
      const reach = content.seen & (1 << index) ? VIEW_DISTANCE : CAVE_DISTANCE;
      if (this.distanceTo(pos) < reach * slack && boxOverlap(nodeBox(pos), this.bounds))
        children.set(index, this.keep(pos));
    }
    return children;
  }

  private keep(pos: NodePos): LandNode {
    const key = nodeKey(pos);
    const node = this.known.get(key) ?? new LandNode(pos, key);
    this.visited.set(key, node);
    return node;
  }

  private distanceTo(pos: NodePos): number {
    return distanceToCube(this.view.eye, nodeCorner(pos), nodeSize(pos[0]));
  }

  /** Nearest first, with what lies behind the camera counted as far away. */
  private priorityOf(node: LandNode): number {
    const center = add(node.corner, [0.5, 0.5, 0.5], node.size);
    const isBehind = dot(subtract(center, this.view.eye), this.view.forward) < -node.size / 2;
    return node.distanceFrom(this.view.eye) * (isBehind ? 16 : 1);
  }
}

function pieceOf(node: LandNode, quads: NodeQuads): Piece {
  return { node: node.pos, corner: node.corner, quads, skirts: 0 };
}
