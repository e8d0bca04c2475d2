import { type Batch, type BatchEntry, decodeBatch } from "./codec/batch.js";
import { decodeChunk } from "./codec/chunk.js";
import { decodeMesh, type Mesh } from "./codec/mesh.js";
import { decodeHits, encodeRays, type PackedHits, RAYS_MEDIA_TYPE } from "./codec/rays.js";
import { errorOf } from "./errors.js";
import { Live, type LiveOptions } from "./live.js";
import { Region } from "./region.js";
import { Replica, type ReplicaOptions } from "./replica.js";
import { newIdempotencyKey } from "./retry.js";
import type { Call, CallOptions, ConditionalOptions, Reply, Transport } from "./transport.js";
import type * as api from "./types.js";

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

export interface WriteOptions {
  /** Each write gets a random key, so that the client can retry it. Give your own to extend that to your retries. */
  readonly idempotencyKey?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

type VoxelWriteOptions = api.VoxelWrite & WriteOptions & ConditionalOptions;

/** The state that a read saw. Together, the two name it for good. */
export interface Seen {
  readonly worldId: string;
  readonly revision: number;
}

export interface Download extends Seen {
  readonly bytes: Uint8Array;
  /** What the format could only approximate. */
  readonly note: string | undefined;
}

export interface BatchReply<Content> extends Seen {
  readonly entries: readonly (BatchEntry & Content)[];
}

/** A point in a world's history. */
export type Moment =
  | { readonly revision: number }
  | { readonly time: Date | string }
  | { readonly tick: number }
  | { readonly tag: string };

function seen({ headers }: Reply): Seen {
  return { worldId: headers.get("voxel-world") ?? "", revision: Number(headers.get("voxel-revision")) };
}

function etag({ headers }: Reply): string {
  return headers.get("etag") ?? "";
}

function conditions({ signal, ifMatch, ifNoneMatch }: ConditionalOptions): ConditionalOptions {
  return { signal, ifMatch, ifNoneMatch };
}

/** A URL would take dots for a step up the path, and so name the world itself. */
function pathOf(kind: "zone" | "tag", name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new TypeError(`"${name}" cannot be a ${kind}'s name.`);
  return `/${kind}s/${encodeURIComponent(name)}`;
}

/** Every route of one world. Get one from `Client.world`. */
export class World {
  readonly nameOrId: string;
  readonly #transport: Transport;
  readonly #path: string;

  constructor(transport: Transport, nameOrId: string) {
    if (/^\.{0,2}$/.test(nameOrId)) throw new TypeError(`"${nameOrId}" is not a world's name or id.`);
    this.nameOrId = nameOrId;
    this.#transport = transport;
    this.#path = `/v1/worlds/${encodeURIComponent(nameOrId)}`;
  }

  info({ signal }: CallOptions = {}): Promise<api.WorldInfo> {
    return this.#json("", { signal });
  }

  update(change: api.WorldUpdate, options: ConditionalOptions = {}): Promise<api.WorldInfo> {
    return this.#json("", { method: "PATCH", json: change, repeatable: true, ...conditions(options) });
  }

  async delete(options: ConditionalOptions = {}): Promise<void> {
    await this.#send("", { method: "DELETE", ...conditions(options) });
  }

  /** For `ifMatch`: of the world, or of a path in it such as `/blocks/stone`. Take it before you read what you change. */
  async etag(path = "", { signal }: CallOptions = {}): Promise<string> {
    return etag(await this.#send(path, { signal }));
  }

  // Block types

  /** Every block type, at the index of its id. */
  async blocks({ signal }: CallOptions = {}): Promise<readonly api.BlockType[]> {
    return (await this.#json<api.Schemas["BlockList"]>("/blocks", { signal })).blocks;
  }

  block(block: api.BlockRef, { signal }: CallOptions = {}): Promise<api.BlockType> {
    return this.#json(`/blocks/${encodeURIComponent(block)}`, { signal });
  }

  addBlock(block: api.NewBlockType, options: ConditionalOptions & WriteOptions = {}): Promise<api.BlockType> {
    const { idempotencyKey } = options;
    return this.#write("/blocks", { method: "POST", json: block, idempotencyKey, ...conditions(options) });
  }

  updateBlock(
    block: api.BlockRef,
    change: api.BlockTypeUpdate,
    options: ConditionalOptions = {},
  ): Promise<api.BlockType> {
    return this.#json(`/blocks/${encodeURIComponent(block)}`, {
      method: "PATCH",
      json: change,
      repeatable: true,
      ...conditions(options),
    });
  }

  /** A PNG. */
  async texture(name: string, { signal }: CallOptions = {}): Promise<Uint8Array> {
    return (await this.#send(`/textures/${encodeURIComponent(name)}`, { signal })).bytes;
  }

  putTexture(name: string, png: Uint8Array, options: ConditionalOptions = {}): Promise<api.TextureReceipt> {
    return this.#json(`/textures/${encodeURIComponent(name)}`, {
      method: "PUT",
      bytes: png,
      repeatable: true,
      ...conditions(options),
    });
  }

  // Reading

  voxel(voxel: api.Position, { signal, ...query }: VoxelOptions = {}): Promise<api.Voxel> {
    return this.#json(`/voxels/${voxel.join("/")}`, { query, signal });
  }

  /** One page of the voxels that have data. */
  data({ signal, ...query }: api.Query<"listData"> & CallOptions = {}): Promise<api.DataPage> {
    return this.#json("/data", { query, signal });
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
    const reply = await this.#send(`/chunks/${chunk.join("/")}`, { query, signal });
    return { ...seen(reply), etag: etag(reply), cells: decodeChunk(reply.bytes) };
  }

  async mesh(
    chunk: api.ChunkPosition,
    { signal, ...query }: MeshOptions = {},
  ): Promise<Seen & { etag: string; mesh: Mesh }> {
    const reply = await this.#send(`/meshes/${chunk.join("/")}`, { query, signal });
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
    const reply = await this.#send(`/light/${chunk.join("/")}`, { query, signal });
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

  surface(chunk: api.ChunkPosition, { signal, ...query }: ReadOptions = {}): Promise<api.Surface> {
    return this.#json(`/chunks/${chunk.join("/")}/surface`, { query, signal });
  }

  async region({ min, max }: api.Box, { signal, rev }: ReadOptions = {}): Promise<Seen & { region: Region }> {
    const reply = await this.#send("/region", { query: { min, max, rev }, signal });
    return { ...seen(reply), region: new Region({ min, max }, new Uint16Array(reply.bytes.buffer)) };
  }

  summary({ min, max }: api.Box, { signal, rev }: ReadOptions = {}): Promise<api.Summary> {
    return this.#json("/summary", { query: { min, max, rev }, signal });
  }

  heightmap({ min, max }: api.Box, { signal, ...query }: HeightmapOptions = {}): Promise<api.Heightmap> {
    return this.#json("/heightmap", { query: { min, max, ...query }, signal });
  }

  /** A PNG of 32×32 cells from above, or of 256×256. `cx` and `cz` count tiles of that size. */
  mapTile(lod: number, cx: number, cz: number, { signal, ...query }: MapTileOptions = {}): Promise<Download> {
    return this.#download(`/map/${lod}/${cx}/${cz}.png`, { query, signal });
  }

  /** A PNG of a box, given `min` and `max`, or through the viewer's camera, given `at` and `look`. */
  picture({ signal, ...query }: PictureOptions): Promise<Download> {
    return this.#download("/picture.png", { query, signal });
  }

  raycasts(rays: readonly api.Ray[], { signal, ...rest }: HitOptions = {}): Promise<api.RaycastReply> {
    return this.#json("/raycasts", { method: "POST", json: { rays, ...rest }, repeatable: true, signal });
  }

  /**
   * For many rays, at seven numbers each: the origin, the direction and the greatest distance; or for a segment, its
   * two ends and -1.
   */
  async packedRaycasts(rays: Float64Array, { signal, ...query }: HitOptions = {}): Promise<PackedHits> {
    const body = { bytes: encodeRays(rays), mediaType: RAYS_MEDIA_TYPE };
    const reply = await this.#send("/raycasts", { method: "POST", ...body, query, repeatable: true, signal });
    return decodeHits(reply.bytes);
  }

  sweeps(sweeps: readonly api.Sweep[], { signal, ...rest }: HitOptions = {}): Promise<api.SweepReply> {
    return this.#json("/sweeps", { method: "POST", json: { sweeps, ...rest }, repeatable: true, signal });
  }

  /** A box as a file. `lod` is for `glb` only. */
  exportRegion(
    { min, max }: api.Box,
    format: NonNullable<api.Query<"getRegion">["format"]>,
    { signal, ...query }: NodeOptions = {},
  ): Promise<Download> {
    return this.#download("/region", { query: { min, max, format, ...query }, signal });
  }

  /** One node's mesh as binary glTF. */
  exportMesh(chunk: api.ChunkPosition, { signal, ...query }: MeshOptions = {}): Promise<Download> {
    return this.#download(`/meshes/${chunk.join("/")}`, { query: { ...query, format: "glb" }, signal });
  }

  /** A heightmap as a NumPy file. */
  exportHeightmap({ min, max }: api.Box, { signal, ...query }: HeightmapOptions = {}): Promise<Download> {
    return this.#download("/heightmap", { query: { min, max, ...query, format: "npy" }, signal });
  }

  // Writing

  edit(edit: api.Edit, options: WriteOptions = {}): Promise<api.Receipt> {
    return this.#write("/edits", { ...options, method: "POST", json: edit });
  }

  /**
   * Up to 4,096 edits, each its own commit. In step with them comes a receipt, or the error that `edit` would throw.
   * An edit without an `idempotency_key` gets one, made of the call's key and its index.
   */
  async editBatch(
    edits: readonly api.BatchedEdit[],
    { signal, idempotencyKey = newIdempotencyKey() }: WriteOptions = {},
  ): Promise<(api.Receipt | Error)[]> {
    const keyed = edits.map((edit, index) => ({
      ...edit,
      idempotency_key: edit.idempotency_key ?? `${idempotencyKey}.${index}`,
    }));
    const call: Call = { method: "POST", json: { edits: keyed }, repeatable: true, signal };
    const { results } = await this.#json<api.Schemas["EditResults"]>("/edits/batch", call);
    return results.map((result) => ("status" in result ? errorOf(result) : result));
  }

  setVoxel(
    voxel: api.Position,
    block: api.BlockRef,
    options: Omit<VoxelWriteOptions, "block"> = {},
  ): Promise<api.Receipt> {
    return this.#putVoxel(voxel, { ...options, block });
  }

  /** The block stays. `null` removes the data. */
  setData(
    voxel: api.Position,
    data: unknown,
    options: Omit<VoxelWriteOptions, "block" | "data"> = {},
  ): Promise<api.Receipt> {
    return this.#putVoxel(voxel, { ...options, data });
  }

  putRegion(
    { min, max, ids }: Region,
    {
      signal,
      idempotencyKey,
      ifMatch,
      ifNoneMatch,
      ...rest
    }: Omit<api.Query<"putRegion">, "min" | "max"> & WriteOptions & ConditionalOptions = {},
  ): Promise<api.Receipt> {
    const bytes = new Uint8Array(ids.buffer, ids.byteOffset, ids.byteLength);
    return this.#write("/region", {
      method: "PUT",
      query: { min, max, ...rest },
      bytes,
      signal,
      idempotencyKey,
      ifMatch,
      ifNoneMatch,
    });
  }

  /** Places a `.vox`, `.schem`, `.litematic`, `.schematic`, `.nbt` or `.npy` file. */
  importFile(
    file: Uint8Array,
    { signal, idempotencyKey, ...query }: api.Query<"importFile"> & WriteOptions,
  ): Promise<api.ImportReceipt> {
    return this.#write("/imports", { method: "POST", query, bytes: file, signal, idempotencyKey });
  }

  // Zones

  /** Every zone, by name. */
  async zones({ signal }: CallOptions = {}): Promise<api.Zone[]> {
    const zones: api.Zone[] = [];
    for (let after: string | null | undefined; after !== null; ) {
      const page: api.Schemas["ZoneList"] = await this.#json("/zones", { query: { after }, signal });
      zones.push(...page.zones);
      after = page.next;
    }
    return zones;
  }

  zone(name: string, { signal }: CallOptions = {}): Promise<api.Zone> {
    return this.#json(pathOf("zone", name), { signal });
  }

  /** Replaces a zone of the same name. */
  putZone(name: string, { min, max, writers }: api.NewZone, options: ConditionalOptions = {}): Promise<api.Zone> {
    const json = { min, max, writers };
    return this.#json(pathOf("zone", name), { method: "PUT", json, repeatable: true, ...conditions(options) });
  }

  async deleteZone(name: string, options: ConditionalOptions = {}): Promise<void> {
    await this.#send(pathOf("zone", name), { method: "DELETE", ...conditions(options) });
  }

  // History

  /** One page of commits, oldest first. */
  commits({ signal, ...query }: api.Query<"listCommits"> & CallOptions = {}): Promise<api.CommitList> {
    return this.#json("/edits", { query, signal });
  }

  /** Every commit that passes the filter, fetched a page at a time. */
  async *allCommits(filter: api.Query<"listCommits"> & CallOptions = {}): AsyncGenerator<api.Commit> {
    let page = await this.commits(filter);
    yield* page.commits;
    while (page.next !== null) {
      page = await this.commits({ ...filter, after: page.next });
      yield* page.commits;
    }
  }

  /** The revision in force at a moment. */
  async revisionAt(moment: Moment, { signal }: CallOptions = {}): Promise<number> {
    if ("revision" in moment) return moment.revision;
    const query = "time" in moment && moment.time instanceof Date ? { time: moment.time.toISOString() } : moment;
    return (await this.#json<api.Schemas["RevisionReply"]>("/revision", { query, signal })).revision;
  }

  changes({ signal, ...query }: api.Query<"getChanges"> & CallOptions): Promise<api.Changes> {
    return this.#json("/changes", { query, signal });
  }

  revert(revert: api.Revert, options: WriteOptions = {}): Promise<api.RevertReceipt> {
    return this.#write("/reverts", { ...options, method: "POST", json: revert });
  }

  /** Fails with the code `merge_conflict`, unless `conflicts` says how to settle them. */
  merge(merge: api.Merge, options: WriteOptions = {}): Promise<api.MergeReceipt> {
    return this.#write("/merges", { ...options, method: "POST", json: merge });
  }

  async tags({ signal }: CallOptions = {}): Promise<readonly api.Tag[]> {
    return (await this.#json<api.Schemas["TagList"]>("/tags", { signal })).tags;
  }

  tag(name: string, { signal }: CallOptions = {}): Promise<api.Tag> {
    return this.#json(pathOf("tag", name), { signal });
  }

  putTag(name: string, tag: api.Schemas["NewTag"] = {}, options: ConditionalOptions = {}): Promise<api.Tag> {
    return this.#json(pathOf("tag", name), { method: "PUT", json: tag, ...conditions(options) });
  }

  async deleteTag(name: string, options: ConditionalOptions = {}): Promise<void> {
    await this.#send(pathOf("tag", name), { method: "DELETE", ...conditions(options) });
  }

  fork(fork: api.Fork, options: WriteOptions = {}): Promise<api.WorldInfo> {
    return this.#write("/forks", { ...options, method: "POST", json: fork });
  }

  // Live

  /** Opens a socket, which keeps reconnecting until it is closed. */
  live(options: LiveOptions = {}): Live {
    return new Live(this.#transport, this.#path, options);
  }

  /** Loads a box into a local copy, which follows the world until it is closed. */
  replica(options: ReplicaOptions): Promise<Replica> {
    return Replica.load((nameOrId) => new World(this.#transport, nameOrId), this.nameOrId, options);
  }

  #send(path: string, call: Call): Promise<Reply> {
    return this.#transport.send(this.#path + path, call);
  }

  #json<T>(path: string, call: Call): Promise<T> {
    return this.#transport.json(this.#path + path, call);
  }

  #write<T>(path: string, call: Call): Promise<T> {
    return this.#json(path, { ...call, idempotencyKey: call.idempotencyKey ?? newIdempotencyKey() });
  }

  #putVoxel(
    voxel: api.Position,
    { signal, idempotencyKey, ifMatch, ifNoneMatch, ...json }: VoxelWriteOptions,
  ): Promise<api.Receipt> {
    const call: Call = { method: "PUT", json, signal, idempotencyKey, ifMatch, ifNoneMatch };
    return this.#write(`/voxels/${voxel.join("/")}`, call);
  }

  async #download(path: string, call: Call): Promise<Download> {
    const reply = await this.#send(path, call);
    return { ...seen(reply), bytes: reply.bytes, note: reply.headers.get("voxel-note") ?? undefined };
  }

  async #batch<Content>(
    kind: Batch["kind"],
    nodes: readonly api.NodePosition[],
    { signal, ...rest }: BatchOptions,
    decode: (blob: Uint8Array) => Content,
  ): Promise<BatchReply<Content>> {
    const reply = await this.#send("/batch", {
      method: "POST",
      json: { kind, nodes, ...rest },
      repeatable: true,
      signal,
    });
    const entries = decodeBatch(reply.bytes).entries.map((entry) => ({ ...entry, ...decode(entry.blob) }));
    return { ...seen(reply), entries };
  }
}
