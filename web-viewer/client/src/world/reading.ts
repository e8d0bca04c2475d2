import { type BatchEntry, decodeBatch, encodeNodeList, NODES_MEDIA_TYPE, type WantedBlob } from "../codec/batch.js";
import { decodeChunk } from "../codec/chunk.js";
import { decodeMesh, type Mesh } from "../codec/mesh.js";
import { decodeHits, encodeRays, type PackedHits, RAYS_MEDIA_TYPE } from "../codec/rays.js";
import { Region } from "../region.js";
import type { CallOptions } from "../transport.js";
import type * as api from "../types.js";
import { BlockRoutes } from "./blocks.js";
import { type Download, etag, type Seen, seen } from "./calls.js";

export interface ReadOptions extends CallOptions {
  /** The revision to read; the newest unless given. */
  readonly rev?: number | undefined;
}

export interface VoxelOptions extends ReadOptions {
  /** Whether to give its light too. */
  readonly light?: boolean | undefined;
}

export interface NodeOptions extends ReadOptions {
  readonly lod?: number | undefined;
}

export interface MeshOptions extends NodeOptions {
  readonly ao?: boolean | undefined;
}

export interface BatchOptions extends ReadOptions {
  /** In step with the nodes. Those whose ETag is still current are left out of the reply. */
  readonly etags?: readonly (string | null | undefined)[] | undefined;
}

export interface HitOptions extends ReadOptions {
  readonly hit?: readonly api.Matter[] | undefined;
  /** Blocks to pass through. `family[*]` stands for all states of a family. */
  readonly ignore?: readonly api.BlockRef[] | undefined;
}

export interface HeightmapOptions extends ReadOptions {
  readonly ignore?: readonly api.BlockRef[] | undefined;
}

export interface MapTileOptions extends ReadOptions {
  readonly size?: 32 | 256 | undefined;
}

export type PictureOptions = Omit<api.Query<"getPicture">, "rev"> & ReadOptions;

export interface BatchReply<Content> extends Seen {
  readonly entries: readonly (BatchEntry & Content)[];
}

/** Reads of a world at any revision: voxels, chunks, meshes, light, queries and files. */
export class ReadingRoutes extends BlockRoutes {
  voxel(voxel: api.Position, { signal, ...query }: VoxelOptions = {}): Promise<api.Voxel> {
    return this.calls.json(`/voxels/${voxel.join("/")}`, { query, signal });
  }

  /** One page of the voxels that have data. */
  data({ signal, ...query }: api.Query<"listData"> & CallOptions = {}): Promise<api.DataPage> {
    return this.calls.json("/data", { query, signal });
  }

  /** Every voxel that has data, all of one revision, fetched a page at a time. */
  async *allData(filter: api.Query<"listData"> & CallOptions = {}): AsyncGenerator<api.DataItem> {
    let page = await this.data(filter);
    yield* page.items;
    while (page.next !== null) {
      page = await this.data({ ...filter, rev: page.revision, after: page.next });
      yield* page.items;
    }
  }

  async chunk(
    chunk: api.ChunkPosition,
    { signal, ...query }: NodeOptions = {},
  ): Promise<Seen & { etag: string; cells: Uint16Array }> {
    const reply = await this.calls.send(`/chunks/${chunk.join("/")}`, { query, signal });
    return { ...seen(reply), etag: etag(reply), cells: decodeChunk(reply.bytes) };
  }

  async mesh(
    chunk: api.ChunkPosition,
    { signal, ...query }: MeshOptions = {},
  ): Promise<Seen & { etag: string; mesh: Mesh }> {
    const reply = await this.calls.send(`/meshes/${chunk.join("/")}`, { query, signal });
    return { ...seen(reply), etag: etag(reply), mesh: decodeMesh(reply.bytes) };
  }

  /** Up to 1,024 nodes, all of one revision. */
  async chunks(
    nodes: readonly api.NodePosition[],
    options: BatchOptions = {},
  ): Promise<BatchReply<{ cells: Uint16Array }>> {
    return this.#batch("chunk", nodes, options, (blob) => ({ cells: decodeChunk(blob) }));
  }

  /** Up to 1,024 nodes, all of one revision. */
  async meshes(
    nodes: readonly api.NodePosition[],
    options: BatchOptions & Pick<MeshOptions, "ao"> = {},
  ): Promise<BatchReply<{ mesh: Mesh }>> {
    return this.#batch("mesh", nodes, options, (blob) => ({ mesh: decodeMesh(blob) }));
  }

  /** `levels` are in the order of a chunk's cells; `unpackLight` reads one. */
  async light(
    chunk: api.ChunkPosition,
    { signal, ...query }: ReadOptions = {},
  ): Promise<Seen & { etag: string; levels: Uint8Array }> {
    const reply = await this.calls.send(`/light/${chunk.join("/")}`, { query, signal });
    return { ...seen(reply), etag: etag(reply), levels: new Uint8Array(decodeChunk(reply.bytes)) };
  }

  /** The light of up to 1,024 chunks, all of one revision. */
  async lights(
    chunks: readonly api.ChunkPosition[],
    options: BatchOptions = {},
  ): Promise<BatchReply<{ levels: Uint8Array }>> {
    const nodes = chunks.map((chunk): api.NodePosition => [0, ...chunk]);
    return this.#batch("light", nodes, options, (blob) => ({ levels: new Uint8Array(decodeChunk(blob)) }));
  }

  /** Up to 1,024 chunks, meshes and lights of one revision, still encoded. It costs the daemon the least. */
  async blobs(
    wanted: readonly WantedBlob[],
    { signal, rev, ao }: ReadOptions & Pick<MeshOptions, "ao"> = {},
  ): Promise<BatchReply<unknown>> {
    const body = { bytes: encodeNodeList(wanted, rev, ao), mediaType: NODES_MEDIA_TYPE };
    const reply = await this.calls.send("/batch", { method: "POST", ...body, repeatable: true, signal });
    return { ...seen(reply), entries: decodeBatch(reply.bytes).entries };
  }

  surface(chunk: api.ChunkPosition, { signal, ...query }: ReadOptions = {}): Promise<api.Surface> {
    return this.calls.json(`/chunks/${chunk.join("/")}/surface`, { query, signal });
  }

  async region({ min, max }: api.Box, { signal, rev }: ReadOptions = {}): Promise<Seen & { region: Region }> {
    const reply = await this.calls.send("/region", { query: { min, max, rev }, signal });
    return { ...seen(reply), region: new Region({ min, max }, new Uint16Array(reply.bytes.buffer)) };
  }

  summary({ min, max }: api.Box, { signal, rev }: ReadOptions = {}): Promise<api.Summary> {
    return this.calls.json("/summary", { query: { min, max, rev }, signal });
  }

  heightmap({ min, max }: api.Box, { signal, ...query }: HeightmapOptions = {}): Promise<api.Heightmap> {
    return this.calls.json("/heightmap", { query: { min, max, ...query }, signal });
  }

  /** A PNG of 32×32 cells from above, or of 256×256. `cx` and `cz` count tiles of that size. */
  mapTile(lod: number, cx: number, cz: number, { signal, ...query }: MapTileOptions = {}): Promise<Download> {
    return this.calls.download(`/map/${lod}/${cx}/${cz}.png`, { query, signal });
  }

  /** A PNG of a box, given `min` and `max`, or through the viewer's camera, given `at` and `look`. */
  picture({ signal, ...query }: PictureOptions): Promise<Download> {
    return this.calls.download("/picture.png", { query, signal });
  }

  raycasts(rays: readonly api.Ray[], { signal, ...rest }: HitOptions = {}): Promise<api.RaycastReply> {
    return this.calls.json("/raycasts", { method: "POST", json: { rays, ...rest }, repeatable: true, signal });
  }

  /**
   * For many rays, at seven numbers each: the origin, the direction and the greatest distance; or for a segment, its
   * two ends and -1.
   */
  async packedRaycasts(rays: Float64Array, { signal, ...query }: HitOptions = {}): Promise<PackedHits> {
    const body = { bytes: encodeRays(rays), mediaType: RAYS_MEDIA_TYPE };
    const reply = await this.calls.send("/raycasts", { method: "POST", ...body, query, repeatable: true, signal });
    return decodeHits(reply.bytes);
  }

  sweeps(sweeps: readonly api.Sweep[], { signal, ...rest }: HitOptions = {}): Promise<api.SweepReply> {
    return this.calls.json("/sweeps", { method: "POST", json: { sweeps, ...rest }, repeatable: true, signal });
  }

  /** A box as a file. `lod` is for `glb` only. */
  exportRegion(
    { min, max }: api.Box,
    format: NonNullable<api.Query<"getRegion">["format"]>,
    { signal, ...query }: NodeOptions = {},
  ): Promise<Download> {
    return this.calls.download("/region", { query: { min, max, format, ...query }, signal });
  }

  /** One node's mesh as binary glTF. */
  exportMesh(chunk: api.ChunkPosition, { signal, ...query }: MeshOptions = {}): Promise<Download> {
    return this.calls.download(`/meshes/${chunk.join("/")}`, { query: { ...query, format: "glb" }, signal });
  }

  /** A heightmap as a NumPy file. */
  exportHeightmap({ min, max }: api.Box, { signal, ...query }: HeightmapOptions = {}): Promise<Download> {
    return this.calls.download("/heightmap", { query: { min, max, ...query, format: "npy" }, signal });
  }

  async #batch<Content>(
    kind: WantedBlob["kind"],
    nodes: readonly api.NodePosition[],
    { signal, ...rest }: BatchOptions,
    decode: (blob: Uint8Array) => Content,
  ): Promise<BatchReply<Content>> {
    const reply = await this.calls.send("/batch", {
      method: "POST",
      json: { kind, nodes, ...rest },
      repeatable: true,
      signal,
    });
    const entries = decodeBatch(reply.bytes).entries.map((entry) => ({ ...entry, ...decode(entry.blob) }));
    return { ...seen(reply), entries };
  }
}
