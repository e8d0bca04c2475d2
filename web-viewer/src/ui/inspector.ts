// A card with the data of the block under the pointer, or of the one block that is selected.

import { chunkOf, type DataItem, nodeBox } from "@voxeld/client";
import { NearData } from "../data/near_data.ts";
import { signTextOf } from "../data/sign_text.ts";
import { distance, type Vec3 } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { byId, setText } from "./dom.ts";

/** Indenting what is nested deeply would make it many times longer. */
const INDENTED_MAX = 200_000;

function selectedVoxel({ tools: { anchor, selection } }: Viewer): Vec3 | undefined {
  return anchor ?? (selection && distance(selection.min, selection.max) === 0 ? selection.min : undefined);
}

function jsonOf(data: unknown): string {
  const indented = JSON.stringify(data, null, 2);
  return indented.length <= INDENTED_MAX ? indented : JSON.stringify(data);
}

export function mountInspector(viewer: Viewer): void {
  const { visit, display } = viewer;
  const card = byId("inspector");
  const data = new NearData(visit.world, visit.commits);
  let shown: DataItem | undefined;
  data.changed.listen(viewer.loop.stir);

  viewer.ticked.listen(() => {
    const selected = selectedVoxel(viewer);
    const voxel = selected ?? (viewer.target?.isExact ? viewer.target.voxel : undefined);
    const revision = display.land.shown?.revision;
    if (voxel && revision !== undefined) data.want(nodeBox([0, ...chunkOf(voxel)]), revision);
    const item = voxel && data.held?.get(voxel);
    card.classList.toggle("held", selected !== undefined);
    if (item) setText(byId("inspector-block"), visit.typeAt(item.pos)?.name ?? "Block");
    if (item === shown) return;
    shown = item;
    card.hidden = !item;
    if (!item) return;
    const { front = "", back = "" } = signTextOf(item.data) ?? {};
    setText(byId("inspector-place"), `At ${item.pos.join(", ")}, set in revision ${item.data_revision}`);
    setText(byId("inspector-text"), front === back ? front : `${front}\n\n${back}`);
    setText(byId("inspector-data"), jsonOf(item.data));
  });
}
