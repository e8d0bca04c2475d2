// The side panel, which shows one section at a time.

import { Signal } from "../signal.ts";
import { bindChoice, byId, onKey } from "./dom.ts";

const PANELS = ["worlds", "map", "blocks", "files", "stats"] as const;
type Panel = (typeof PANELS)[number];

const opened = new Signal<Panel | undefined>();

export const isOpen = (panel: Panel) => !byId(panel).hidden;

export function onOpen(panel: Panel, listener: () => void): void {
  opened.listen((shown) => shown === panel && listener());
}

/** Undefined closes it. */
export function openPanel(panel: Panel | undefined): void {
  for (const each of PANELS) byId(each).hidden = each !== panel;
  byId("panel").hidden = panel === undefined;
  byId("panel").dataset.open = panel ?? "";
  opened.emit(panel);
}

export function togglePanel(panel: Panel): void {
  openPanel(isOpen(panel) ? undefined : panel);
}

export function mountPanels(): void {
  opened.listen(bindChoice("panel", PANELS, togglePanel));
  byId("close-panel").addEventListener("click", () => openPanel(undefined));
  onKey("Escape", () => openPanel(undefined));
}
