// The statistics panel, with the choice of view and quality.

import { isQuality } from "../land/detail.ts";
import { quadsOf } from "../land/octree.ts";
import { VIEWS } from "../scene/shaders.ts";
import { voxelAt } from "../space.ts";
import type { Traffic } from "../traffic.ts";
import type { Viewer } from "../viewer.ts";
import { byId, counted, element, onKey, throttled } from "./dom.ts";
import { isOpen, onOpen, togglePanel } from "./panels.ts";

const REFRESH_MS = 250;
const QUAD_BYTES = 8;

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

export function mountStats(viewer: Viewer, traffic: Traffic): void {
  const view = byId("view-choice", HTMLSelectElement);
  const quality = byId("quality-choice", HTMLSelectElement);
  view.addEventListener("change", () => viewer.display.setView(VIEWS.find((each) => each === view.value) ?? "normal"));
  quality.addEventListener("change", () => viewer.setQuality(isQuality(quality.value) ? quality.value : undefined));
  onOpen("stats", () => {
    view.value = viewer.display.view;
    quality.value = viewer.chosenQuality ?? "";
  });
  onKey("KeyI", () => togglePanel("stats"));

  const refresh = throttled(REFRESH_MS, () => {
    const rows = Object.entries(figuresOf(viewer, traffic));
    byId("stats-list").replaceChildren(
      ...rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
    );
  });
  viewer.ticked.listen(() => isOpen("stats") && refresh());
}

function figuresOf({ display, visit, rig, target, quality }: Viewer, traffic: Traffic): Record<string, string> {
  const { land, pacer, canvas } = display;
  const loaded = land.shown?.loaded ?? [];
  const quads = quadsOf(loaded);
  const timings = [...traffic.serverMs].map(([stage, ms]) => [
    `Server ${stage}`,
    `${(ms / traffic.requests).toFixed(1)} ms a request`,
  ]);
  return {
    Frame: `${pacer.frameMs.toFixed(1)} ms at ${canvas.width} × ${canvas.height}`,
    Quality: quality,
    Drawn: `${counted(land.drawn.quads, "quad")}, ${counted(land.drawn.nodes, "node")}`,
    Loaded: `${counted(quads, "quad")}, ${counted(loaded.length, "node")}`,
    Memory: `${megabytes(quads * QUAD_BYTES)} of meshes`,
    Queue: counted(visit.land.queued, "node"),
    Received: `${megabytes(traffic.bytes)} in ${counted(traffic.requests, "request")}`,
    ...Object.fromEntries(timings),
    Revision: String(land.shown?.revision ?? ""),
    Camera: voxelAt(rig.pose.eye).join(", "),
    Target: target ? `${visit.blocks.types[target.block].name} at ${target.voxel.join(", ")}` : "none",
  };
}
