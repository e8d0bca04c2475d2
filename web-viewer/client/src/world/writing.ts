import { errorOf } from "../errors.js";
import type { Region } from "../region.js";
import { newIdempotencyKey } from "../retry.js";
import type { Call, CallOptions, ConditionalOptions } from "../transport.js";
import type * as api from "../types.js";
import { conditions, pathOf, type WriteOptions } from "./calls.js";
import { ReadingRoutes } from "./reading.js";

type VoxelWriteOptions = api.VoxelWrite & WriteOptions & ConditionalOptions;

/** Writes to a world, and the zones that say who may make them. */
export class WritingRoutes extends ReadingRoutes {
  edit(edit: api.Edit, options: WriteOptions = {}): Promise<api.Receipt> {
    return this.calls.write("/edits", { ...options, method: "POST", json: edit });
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
    const { results } = await this.calls.json<api.Schemas["EditResults"]>("/edits/batch", call);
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
    return this.calls.write("/region", {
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
    return this.calls.write("/imports", { method: "POST", query, bytes: file, signal, idempotencyKey });
  }

  /** Every zone, by name. */
  async zones({ signal }: CallOptions = {}): Promise<api.Zone[]> {
    const zones: api.Zone[] = [];
    for (let after: string | null | undefined; after !== null; ) {
      const page: api.Schemas["ZoneList"] = await this.calls.json("/zones", { query: { after }, signal });
      zones.push(...page.zones);
      after = page.next;
    }
    return zones;
  }

  zone(name: string, { signal }: CallOptions = {}): Promise<api.Zone> {
    return this.calls.json(pathOf("zone", name), { signal });
  }

  /** Replaces a zone of the same name. */
  putZone(name: string, { min, max, writers }: api.NewZone, options: ConditionalOptions = {}): Promise<api.Zone> {
    const json = { min, max, writers };
    return this.calls.json(pathOf("zone", name), { method: "PUT", json, repeatable: true, ...conditions(options) });
  }

  async deleteZone(name: string, options: ConditionalOptions = {}): Promise<void> {
    await this.calls.send(pathOf("zone", name), { method: "DELETE", ...conditions(options) });
  }

  #putVoxel(
    voxel: api.Position,
    { signal, idempotencyKey, ifMatch, ifNoneMatch, ...json }: VoxelWriteOptions,
  ): Promise<api.Receipt> {
    const call: Call = { method: "PUT", json, signal, idempotencyKey, ifMatch, ifNoneMatch };
    return this.calls.write(`/voxels/${voxel.join("/")}`, call);
  }
}
