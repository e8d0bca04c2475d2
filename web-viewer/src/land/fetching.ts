// Fetches meshes, light and voxels together, each for whoever wants it.

import type { BatchEntry, WantedBlob, World } from "@voxeld/client";

export interface Wanted extends WantedBlob {
  /** The entry is undefined if `etag` still holds. */
  take(entry: BatchEntry | undefined): void;
}

export async function fetchWanted(world: World, wanted: readonly Wanted[], revision: number): Promise<void> {
  const { entries } = await world.blobs(wanted, { rev: revision });
  const byIndex = new Map(entries.map((entry) => [entry.index, entry]));
  for (const [index, each] of wanted.entries()) each.take(byIndex.get(index));
}
