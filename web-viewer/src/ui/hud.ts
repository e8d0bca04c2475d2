// What lies over the land at all times: the world's name and state, the modes, the controls and the outlines.

import { blockExtent } from "../blocks.ts";
import { MODES } from "../motion/rig.ts";
import { add, boxBetween, extentOf } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { bindChoice, byId, onKey, setText } from "./dom.ts";
import { report, setStatus } from "./messages.ts";
import { type Figure, Outline } from "./outlines.ts";

/** How long the controls stay on show after the first use of the canvas. */
const HELP_LINGERS_MS = 20_000;

export function mountHud(viewer: Viewer): void {
  const { visit, rig, input, display } = viewer;
  document.title = `${visit.info.name} · voxeld`;
  document.body.dataset.world = visit.info.id;
  setText(byId("world-name"), visit.info.name);
  visit.troubled.listen(report("The land could not be loaded"));

  const showMode = bindChoice("mode", MODES, (mode) => viewer.setMode(mode));
  rig.modeChanged.listen(() => showMode(rig.mode));
  showMode(rig.mode);
  onKey("KeyF", () => viewer.setMode(MODES[(MODES.indexOf(rig.mode) + 1) % MODES.length]));

  const toggleHelp = () => byId("help").toggleAttribute("hidden");
  byId("help-button").addEventListener("click", toggleHelp);
  onKey("KeyH", toggleHelp);
  const hideHelpSoon = () => setTimeout(() => byId("help").toggleAttribute("hidden", true), HELP_LINGERS_MS);
  display.canvas.addEventListener("pointerup", hideHelpSoon, { once: true });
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

  const targetOutline = new Outline(byId("target-outline", SVGElement));
  const selectionOutline = new Outline(byId("selection-outline", SVGElement));
  const state = byId("world-state");
  viewer.ticked.listen(() => {
    targetOutline.draw(targetFigure(viewer), display.lens);
    selectionOutline.draw(selectionFigure(viewer), display.lens);
    setStatus(statusOf(viewer));
    setText(state, !visit.isConnected ? "offline" : visit.pinned === undefined ? "live" : `revision ${visit.pinned}`);
    state.classList.toggle("live", visit.isConnected && visit.pinned === undefined);
  });
}

function statusOf({ visit, display }: Viewer): string | undefined {
  const { shown } = display.land;
  if (!visit.isConnected) return "The connection is lost. Trying again…";
  if (!shown?.isNearLoaded || !display.canvas.dataset.revision) return "Loading the land…";
  if (shown.isComplete && shown.drawn.length === 0) return "There is nothing here yet. Place a block, or drop a file.";
  return undefined;
}

function targetFigure({ target, tools, visit }: Viewer): Figure | undefined {
  if (!target) return undefined;
  const { tool, shape } = tools.choice;
  if (tool !== "select" && shape !== "single") {
    return { extent: extentOf(tools.strokeOn(target, tool === "place").voxels), isRound: shape === "sphere" };
  }
  const { min, max } = blockExtent(visit.blocks.types[target.block]);
  return { extent: { min: add(target.voxel, min), max: add(target.voxel, max) } };
}

function selectionFigure({ target, tools: { anchor, selection } }: Viewer): Figure | undefined {
  const box = anchor ? boxBetween(anchor, target?.voxel ?? anchor) : selection;
  return box && { extent: extentOf(box) };
}
