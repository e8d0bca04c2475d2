import { boxContains } from "./coords.js";
import type { Box, DataChanges, DataItem, Position } from "./types.js";

/** The data on the voxels of a box. Iterating gives the voxels that have any, in no set order. */
export class BoxData implements Iterable<DataItem> {
  readonly box: Box;
  readonly #items = new Map<string, DataItem>();

  constructor(box: Box, items: Iterable<DataItem> = []) {
    this.box = box;
    for (const item of items) this.#put(item);
  }

  get size(): number {
    return this.#items.size;
  }

  get(voxel: Position): DataItem | undefined {
    return this.#items.get(voxel.join());
  }

  [Symbol.iterator](): Iterator<DataItem> {
    return this.#items.values();
  }

  /** Takes the `data` of a diff's commit, as far as it lies in the box. */
  apply(changes: DataChanges, revision: number): void {
    for (const { pos, data } of changes) {
      if (data === null) this.#items.delete(pos.join());
      else this.#put({ pos, data, data_revision: revision });
    }
  }

  /** Replaces all that lies in the box of `source`. */
  paste(source: BoxData): void {
    for (const [key, { pos }] of this.#items) if (boxContains(source.box, pos)) this.#items.delete(key);
    for (const item of source) this.#put(item);
  }

  #put(item: DataItem): void {
    if (boxContains(this.box, item.pos)) this.#items.set(item.pos.join(), item);
  }
}
