// Holds the light of the chunks near the eye that something drawn looks into.

import { boxContains, cellIndex, chunkOf, decodeChunk, unpackLight, type World } from "@voxeld/client";
import { add, distanceToCube, EVERY_VOXEL, NODE_CELLS, nodeKey, type Vec3, voxelAt } from "../space.ts";
import { fetchWanted, type Wanted } from "./fetching.ts";
import { AROUND, chunksNeededBy, NodeLight } from "./node_light.ts";
import type { Piece } from "./octree.ts";
import type { RecentCommits } from "./recent_commits.ts";

const BATCH_CHUNKS = 128;
/** Light is loaded this much farther than it shows, for the eye to move in. */
const MARGIN_VOXELS = 8;
/** Gloom begins below the first of these levels of sky light, and is whole at the second. */
const GLOOM_LEVELS = [10, 2];

export interface Lighting {
  /** By the key of a node of level 0. Any other has full sky and no block light. */
  nodes: ReadonlyMap<string, NodeLight>;
  /** At this distance from the eye, light has faded into the far shading. */
  reach: number;
  /** From 0 with the eye under the sky to 1 deep in a cave. */
  gloom: number;
}

interface Chunk {
  position: Vec3;
  revision?: number;
  etag?: string;
  levels?: Uint8Array;
}

export class NearLight {
  private chunks = new Map<string, Chunk>();
  private nodes = new Map<string, NodeLight>();

  constructor(
    private readonly world: World,
    private readonly commits: RecentCommits,
  ) {}

  /** Loads what these pieces lack at `revision`, and drops what they have no use for. */
  async lightUp(drawn: Piece[], eye: Vec3, reach: number, revision: number): Promise<Lighting> {
    const wanted = new Map<string, Chunk>();
    const want = (position: Vec3) => {
      if (!boxContains(EVERY_VOXEL, add([0, 0, 0], position, NODE_CELLS))) return undefined;
      const key = position.join("/");
      const chunk = wanted.get(key) ?? this.chunks.get(key) ?? { position };
      wanted.set(key, chunk);
      return chunk;
    };
    const atEye = want(chunkOf(voxelAt(eye)));
    const near = drawn
      .filter(({ node, corner }) => node[0] === 0 && distanceToCube(eye, corner, NODE_CELLS) < reach + MARGIN_VOXELS)
      .map(({ node, quads }) => {
        const [[, ...place], needed] = [node, chunksNeededBy(quads)];
        const around = AROUND.map((step, bit) => (needed & (1 << bit) ? want(add(place, step)) : undefined));
        return { key: nodeKey(node), around };
      });
    const outdated = this.outdatedAmong(wanted, revision);
    while (outdated.length > 0) await fetchWanted(this.world, outdated.splice(0, BATCH_CHUNKS), revision);

    this.chunks = wanted;
    this.nodes = new Map(near.map(({ key, around }) => [key, this.lightOf(key, around)]));
    const { sky } = unpackLight(atEye?.levels?.[cellIndex(voxelAt(eye))] ?? 0xf0);
    const [begins, whole] = GLOOM_LEVELS;
    return { nodes: this.nodes, reach, gloom: Math.min(Math.max((begins - sky) / (begins - whole), 0), 1) };
  }

  /** Up to a request's worth of what is held, and may differ at `revision`. Fetching it spares `lightUp` that. */
  outdatedAt(revision: number): Wanted[] {
    return this.outdatedAmong(this.chunks, revision).slice(0, BATCH_CHUNKS);
  }

  /** The same object as before if nothing has changed, which saves an upload. */
  private lightOf(key: string, around: (Chunk | undefined)[]): NodeLight {
    const [held, parts] = [this.nodes.get(key), around.map((chunk) => chunk?.levels)];
    return held?.parts.every((part, index) => part === parts[index]) ? held : new NodeLight(parts);
  }

  private outdatedAmong(chunks: Map<string, Chunk>, revision: number): Wanted[] {
    const outdated: Wanted[] = [];
    for (const chunk of chunks.values()) {
      const take: Wanted["take"] = (entry) => {
        if (entry) Object.assign(chunk, { etag: entry.etag, levels: new Uint8Array(decodeChunk(entry.blob)) });
        chunk.revision = revision;
      };
      if (chunk.revision !== undefined && this.commits.keepLight(chunk.position, chunk.revision, revision))
        chunk.revision = revision;
      else outdated.push({ kind: "light", node: [0, ...chunk.position], etag: chunk.etag, take });
    }
    return outdated;
  }
}
