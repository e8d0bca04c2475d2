// Chooses the nodes to load and to draw. A node is drawn until all of its children that matter have arrived, and
// stays loaded beneath them, so that levels swap in either direction with no gap. Whatever a selection does not want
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
import { CHILDREN, childSide, plugFor } from "./plugs.ts";
import type { NodeQuads } from "./quads.ts";

/** Land is clear up to 8,000 voxels away, and has faded into the sky at this distance. */
export const VIEW_DISTANCE = 9600;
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
  /** Within this distance, children that show nothing from outside are loaded too, for their caves. */
  caveDistance: number;
}

/** Quads at a place. `skirts` has a bit for each face whose skirt is drawn. */
export interface Piece {
  node: NodePos;
  corner: Vec3;
  quads: NodeQuads;
  skirts: number;
}

export const quadsOf = (pieces: Piece[]) => pieces.reduce((sum, piece) => sum + piece.quads.count, 0);

export interface Selection {
  /** Covers the view once, with no overlap. */
  drawn: Piece[];
  /** Every node in memory, split or not. */
  loaded: Piece[];
  /** The most urgent first. */
  missing: LandNode[];
}

export class LandNode {
  readonly key: string;
  readonly corner: Vec3;
  readonly size: number;
  content: NodeContent | undefined;
  isSplit = false;
  /** Lower is loaded sooner. */
  priority = 0;
  /** The last selection had a use for it. */
  isWanted = false;
  private children: LandNode[] | undefined;
  private neighbours: string[] | undefined;

  constructor(readonly pos: NodePos) {
    this.key = nodeKey(pos);
    this.corner = nodeCorner(pos);
    this.size = nodeSize(pos[0]);
  }

  /** All eight, by child index. */
  get childNodes(): LandNode[] {
    const [lod, ...place] = this.pos;
    this.children ??= CHILDREN.map(
      (child) => new LandNode([lod - 1, ...vec3((axis) => 2 * place[axis] + childSide(child, axis))]),
    );
    return this.children;
  }

  /** By face. */
  get neighbourKeys(): string[] {
    const [lod, ...place] = this.pos;
    this.neighbours ??= FACES.map((face) => nodeKey([lod, ...add(place, faceNormal(face))]));
    return this.neighbours;
  }

  distanceFrom(point: Vec3): number {
    return distanceToCube(point, this.corner, this.size);
  }

  merge(): void {
    this.isSplit = false;
    this.children = undefined;
  }

  unload(): void {
    this.merge();
    this.isWanted = false;
    this.content = undefined;
  }
}

export class Octree {
  private roots = new Map<string, LandNode>();
  private wanted: LandNode[] = [];

  constructor(private readonly bounds: Box) {}

  loadedNodes(): LandNode[] {
    return this.wanted.filter((node) => node.content);
  }

  select(view: Viewpoint): Selection {
    const reach = boxOverlap(boxAround(voxelAt(view.eye), VIEW_DISTANCE), this.bounds);
    const roots = [...(reach ? nodesIn(reach, COARSEST_LOD) : [])]
      .map((pos) => this.roots.get(nodeKey(pos)) ?? new LandNode(pos))
      .filter((root) => root.distanceFrom(view.eye) < VIEW_DISTANCE);
    this.roots = new Map(roots.map((root) => [root.key, root]));

    const walk = new Walk(view, this.bounds);
    for (const root of roots) walk.visitRoot(root);
    this.wanted = walk.wanted;
    return walk.finish();
  }
}

/** One descent from the roots. */
class Walk {
  readonly wanted: LandNode[] = [];
  private readonly leaves: [LandNode, NodeContent][] = [];
  private readonly plugs: Piece[] = [];
  /** The places that a leaf or a plug of exactly that size fills. */
  private readonly filled = new Set<string>();

  constructor(
    private readonly view: Viewpoint,
    private readonly bounds: Box,
  ) {}

  visitRoot(root: LandNode): void {
    this.want(root, root);
    if (root.content) this.visit(root, root.content);
  }

  finish(): Selection {
    const skirtsOf = (node: LandNode) =>
      node.neighbourKeys.reduce((bits, key, face) => (this.filled.has(key) ? bits : bits | (1 << face)), 0);
    const leaves = this.leaves
      .filter(([, { quads }]) => quads.count > 0)
      .map(([node, { quads }]) => pieceOf(node, quads, skirtsOf(node)));
    return {
      drawn: [...leaves, ...this.plugs],
      loaded: this.wanted.flatMap((node) => (node.content ? [pieceOf(node, node.content.quads)] : [])),
      missing: this.wanted.filter((node) => !node.content).sort((a, b) => a.priority - b.priority),
    };
  }

  private visit(node: LandNode, content: NodeContent): void {
    const children = this.wantChildren(node, content);
    if (children.length === 0) node.merge();
    else node.isSplit ||= children.every((child) => child.content);
    if (!node.isSplit) {
      this.leaves.push([node, content]);
      this.filled.add(node.key);
      return;
    }

    let plugged = 0;
    node.childNodes.forEach((child, index) => {
      if (child.content) {
        this.visit(child, child.content);
      } else if (content.solid & (1 << index)) {
        plugged |= 1 << index;
        this.filled.add(child.key);
      }
    });
    if (plugged) this.plugs.push(pieceOf(node, plugFor(plugged)));
  }

  /** None if the node is fine enough as it is. */
  private wantChildren(node: LandNode, { seen, children }: NodeContent): LandNode[] {
    const { eye, detail, caveDistance } = this.view;
    if (!(seen | children) || node.distanceFrom(eye) >= detail * node.size * (node.isSplit ? SLACK : 1)) return [];
    node.childNodes.forEach((child, index) => {
      const reach = seen & (1 << index) ? VIEW_DISTANCE : children & (1 << index) ? caveDistance : 0;
      const isNear = child.distanceFrom(eye) < reach * (child.isWanted ? SLACK : 1);
      if (isNear && (child.isWanted || boxOverlap(nodeBox(child.pos), this.bounds))) this.want(child, node);
      else child.unload();
    });
    return node.childNodes.filter((child) => child.isWanted);
  }

  /**
   * Nearest first, with what lies behind the camera counted as far away. Siblings go by their parent, as none is
   * drawn until all are there.
   */
  private want(node: LandNode, parent: LandNode): void {
    node.isWanted = true;
    this.wanted.push(node);
    if (node.content) return;
    const center = add(parent.corner, [0.5, 0.5, 0.5], parent.size);
    const isBehind = dot(subtract(center, this.view.eye), this.view.forward) < -0.87 * parent.size;
    node.priority = parent.distanceFrom(this.view.eye) * (isBehind ? 16 : 1);
  }
}

function pieceOf(node: LandNode, quads: NodeQuads, skirts = 0): Piece {
  return { node: node.pos, corner: node.corner, quads, skirts };
}
