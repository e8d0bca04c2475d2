// What lies over the land at all times: the world's name and state, the modes and the outlines.

import { boxesOf } from "@voxeld/client";
import type { Stroke } from "../building/brush.ts";
import { MODES } from "../motion/rig.ts";
import { boxBetween, extentOf, moved } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { bindChoice, byId, counted, onKey, setText } from "./dom.ts";
import { report, say, setStatus } from "./messages.ts";
import { type Figure, Outline } from "./outlines.ts";

/** An edit that has waited this long for the server is shown as unsaved. */
const OVERDUE_MS = 1000;

export function mountHud(viewer: Viewer): void {
  const { visit, rig, input, display, editor } = viewer;
  document.title = `${visit.info.name} · voxeld`;
  document.body.dataset.world = visit.info.id;
  setText(byId("world-name"), visit.info.name);
  visit.troubled.listen(report("The land could not be loaded"));

  const showMode = bindChoice("mode", MODES, (mode) => viewer.setMode(mode));
  rig.modeChanged.listen(() => showMode(rig.mode));
  showMode(rig.mode);
  onKey("KeyF", () => viewer.setMode(MODES[(MODES.indexOf(rig.mode) + 1) % MODES.length]));

  rig.buried.listen(() => say("There is no room to stand near here, so you are flying."));

  onKey("KeyL", () =>
    input.isLocked
      ? document.exitPointerLock()
      : display.canvas.requestPointerLock()?.catch(report("The mouse was not locked")),
  );
  document.addEventListener("pointerlockchange", () => byId("crosshair").toggleAttribute("hidden", !input.isLocked));
  // A button that kept the focus after a click would take Space for itself.
  addEventListener(
    "click",
    ({ detail, target }) => detail > 0 && target instanceof Element && target.closest("button")?.blur(),
  );

  addEventListener("beforeunload", (event) => editor.unsaved.length > 0 && event.preventDefault());

  const targetOutline = new Outline(byId("target-outline", SVGElement));
  const selectionOutline = new Outline(byId("selection-outline", SVGElement));
  const unsavedOutline = new Outline(byId("unsaved-outline", SVGElement));
  const state = byId("world-state");
  viewer.ticked.listen(() => {
    targetOutline.draw(targetFigures(viewer), display.lens);
    selectionOutline.draw(selectionFigures(viewer), display.lens);
    const overdue = editor.unsaved.longestWaitMs > OVERDUE_MS ? editor.unsavedStrokes : [];
    unsavedOutline.draw(overdue.map(strokeFigure), display.lens);
    setStatus(statusOf(viewer));
    setText(state, !visit.isConnected ? "offline" : visit.pinned === undefined ? "live" : `revision ${visit.pinned}`);
    state.classList.toggle("live", visit.isConnected && visit.pinned === undefined);
  });
}

function statusOf({ visit, display, editor: { unsaved } }: Viewer): string | undefined {
  const { shown } = display.land;
  if (unsaved.longestWaitMs > OVERDUE_MS)
    return `${counted(unsaved.length, "edit")} not saved yet. Waiting for the server…`;
  if (!visit.isConnected) return "The connection is lost. Trying again…";
  if (!shown?.isNearLoaded || !display.canvas.dataset.revision) return "Loading the land…";
  if (display.medium?.type === "solid") return `You are inside ${display.medium.name}. Fly up or back to get out.`;
  if (shown.isComplete && shown.drawn.length === 0) return "There is nothing here yet. Place a block, or drop a file.";
  return undefined;
}

const strokeFigure = ({ voxels, op }: Stroke): Figure => ({ extent: extentOf(voxels), isRound: op.op === "sphere" });

function targetFigures({ target, tools, visit }: Viewer): Figure[] {
  if (!target) return [];
  const { tool, shape } = tools.choice;
  if (tool !== "select" && shape !== "single") return [strokeFigure(tools.strokeOn(target, tool === "place"))];
  return boxesOf(visit.blocks.types[target.block]).map((box) => ({ extent: moved(box, target.voxel) }));
}

function selectionFigures({ target, tools: { anchor, selection } }: Viewer): Figure[] {
  const box = anchor ? boxBetween(anchor, target?.voxel ?? anchor) : selection;
  return box ? [{ extent: extentOf(box) }] : [];
}
