// A fork beside its parent: what differs, outlined in the view, and merging either way.

import type { Changes, Client, Merge, MergeReceipt } from "@voxeld/client";
import { hasChanged } from "../building/take_back.ts";
import { type Box, centerOf, distance, extentOf, type Vec3, vec3 } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { byId, counted, setText, throttled } from "./dom.ts";
import { countedChange, describe, report, say } from "./messages.ts";
import { Outline } from "./outlines.ts";
import { isOpen, onOpen } from "./panels.ts";
import { ask } from "./question.ts";

const KINDS = ["added", "removed", "conflicting"] as const;
type Marks = Record<(typeof KINDS)[number], Box[]>;

/** Of each kind, only the nearest are outlined, and none once the difference is too large to list. */
const OUTLINED_MAX = 300;
const LISTED_VOXELS_MAX = 200_000;
const REFRESH_MS = 1000;

/** A run of cells is cut into its rows along z. */
function marksOf({ chunks, data = [] }: Changes, conflicts: MergeReceipt | undefined, eye: Vec3): Marks {
  const conflicting = (conflicts?.conflicting ?? []).map(({ pos }) => vec3((axis) => pos[axis]));
  const marks: Marks = { added: [], removed: [], conflicting: conflicting.map((pos) => ({ min: pos, max: pos })) };
  for (const { chunk, runs = [] } of chunks) {
    const voxelOf = (cell: number) => vec3((axis) => 32 * chunk[axis] + ((cell >> (10 - 5 * axis)) & 31));
    for (const [index, length, block] of runs)
      for (let first = index; first < index + length; first = (first | 31) + 1) {
        const last = Math.min(first | 31, index + length - 1);
        marks[block === 0 ? "removed" : "added"].push({ min: voxelOf(first), max: voxelOf(last) });
      }
  }
  for (const { pos } of data) marks.added.push({ min: pos, max: pos });
  const byNearness = (a: Box, b: Box) => distance(centerOf(a), eye) - distance(centerOf(b), eye);
  for (const kind of KINDS) marks[kind] = marks[kind].sort(byNearness).slice(0, OUTLINED_MAX).map(extentOf);
  return marks;
}

export function mountCompare(viewer: Viewer, client: Client): void {
  const { visit, display } = viewer;
  const origin = visit.info.parent;
  if (!origin) return;
  const parent = client.world(origin.id);
  const policy = byId("merge-conflicts", HTMLSelectElement);
  let marks: Marks | undefined;
  let lastAsked = 0;

  async function compare(from_world: string): Promise<void> {
    const asked = ++lastAsked;
    const source = { world: visit.info.id, rev: visit.revision };
    const query = { from_world, to: source.rev };
    const { changed } = await visit.world.changes({ ...query, runs: false });
    const [changes, trial] = await Promise.all([
      visit.world.changes({ ...query, runs: changed <= LISTED_VOXELS_MAX }),
      // A dry run needs the right to write there.
      parent.merge({ source, dry_run: true }).catch(() => undefined),
    ]);
    if (asked !== lastAsked) return;
    const removed = changes.placed.air ?? 0;
    marks = marksOf(changes, trial, viewer.rig.pose.eye);
    const data = changes.data_changed ? `, ${changes.data_changed} with other data` : "";
    setText(byId("compare-added"), `${counted(changes.changed - removed, "voxel")} added or replaced${data}`);
    setText(byId("compare-removed"), `${counted(removed, "voxel")} removed`);
    setText(byId("compare-conflicting"), trial ? `${counted(trial.conflicts, "voxel")} in conflict` : "");
    setText(byId("compare-problem"), "");
  }

  const refresh = throttled(REFRESH_MS, () => {
    if (isOpen("compare")) compare(origin.id).catch((error) => setText(byId("compare-problem"), describe(error)));
  });

  async function merge(isIntoParent: boolean): Promise<void> {
    const [here, there] = [visit.info, origin ?? visit.info];
    const [target, into, from] = isIntoParent ? [parent, there, here] : [visit.world, here, there];
    const keepsTarget = (policy.value === "parent") === isIntoParent;
    const request: Merge = {
      source: { world: from.id, rev: isIntoParent ? visit.revision : undefined },
      conflicts: policy.value === "stop" ? "fail" : keepsTarget ? "ours" : "theirs",
      actor: visit.actor,
      label: `from ${from.name}`,
    };
    const trial = await target.merge({ ...request, dry_run: true });
    const { conflicts } = trial;
    if (conflicts > 0 && request.conflicts === "fail")
      throw new Error(`Both worlds changed ${counted(conflicts, "voxel")}. Choose which to keep.`);
    if (!hasChanged(trial) && conflicts === 0) return void say(`“${from.name}” has nothing new to merge.`);
    const text = `Merge “${from.name}” into “${into.name}”? That changes ${countedChange(trial)} there.`;
    if (!(await ask({ text, yes: "Merge" }))) return;
    say(`Merged ${countedChange(await target.merge(request))} into “${into.name}”.`);
    refresh();
  }

  byId("compare-button").hidden = false;
  setText(byId("compare-title"), `Compared with “${origin.name}”`);
  byId("merge-out").addEventListener("click", () => merge(true).catch(report("Nothing was merged")));
  byId("merge-in").addEventListener("click", () => merge(false).catch(report("Nothing was merged")));
  onOpen("compare", refresh);
  visit.changed.listen(refresh);
  for (const kind of KINDS) {
    const outline = new Outline(byId(`${kind}-outline`, SVGElement));
    viewer.ticked.listen(() =>
      outline.draw(marks && isOpen("compare") ? marks[kind].map((extent) => ({ extent })) : [], display.lens),
    );
  }
}
