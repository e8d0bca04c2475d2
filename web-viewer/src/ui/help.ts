// The hint that greets a newcomer, and the panel that lists every control.

import type { Tool } from "../building/tools.ts";
import type { Viewer } from "../viewer.ts";
import { byId, onKey, setText } from "./dom.ts";
import { togglePanel } from "./panels.ts";

/** How long the hint stays after the first use of the canvas. */
const HINT_LINGERS_MS = 20_000;
const CLICK_DOES: Record<Tool, string> = { break: "break", place: "place", select: "select a corner" };

export function mountHelp({ tools, display }: Viewer): void {
  function showTool(): void {
    for (const place of document.querySelectorAll(".click-does")) setText(place, CLICK_DOES[tools.choice.tool]);
    document.body.classList.toggle("selecting", tools.choice.tool === "select");
  }

  const hideHintSoon = () => setTimeout(() => byId("hint").remove(), HINT_LINGERS_MS);
  display.canvas.addEventListener("pointerup", hideHintSoon, { once: true });
  onKey("KeyH", () => togglePanel("help"));
  tools.choiceChanged.listen(showTool);
  showTool();
}
