// The side panel, which shows one section at a time.

import { Signal } from "../signal.ts";
import { bindChoice, byId, focusView, onKey } from "./dom.ts";

const PANELS = [
  "worlds",
  "account",
  "compare",
  "map",
  "blocks",
  "files",
  "daylight",
  "people",
  "stats",
  "help",
] as const;
type Panel = (typeof PANELS)[number];

/** Escape was pressed with no panel to close. */
export const escaped = new Signal();
const opened = new Signal<Panel | undefined>();

export const isOpen = (panel: Panel) => !byId(panel).hidden;

export function onOpen(panel: Panel, listener: () => void): void {
  opened.listen((shown) => shown === panel && listener());
}

/** Undefined closes it. */
export function openPanel(panel: Panel | undefined): void {
  if (byId("panel").contains(document.activeElement)) focusView();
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
  onKey("Escape", () => {
    if (!byId("panel").hidden) openPanel(undefined);
    else if (!(document.activeElement instanceof HTMLInputElement)) escaped.emit();
    focusView();
  });
  mountTray("menu-button", "menu", "button");
  mountTray("tray-button", "tray", ".swatch, [data-panel]");
}

/** On a small screen, a button folds a bar out. A choice that matches `closers`, or a touch elsewhere, folds it away. */
function mountTray(buttonId: string, trayId: string, closers: string): void {
  const [opener, tray] = [byId(buttonId), byId(trayId)];
  const setOpen = (isUnfolded: boolean) => {
    opener.ariaExpanded = String(tray.classList.toggle("unfolded", isUnfolded));
  };
  opener.addEventListener("click", () => setOpen(opener.ariaExpanded !== "true"));
  tray.addEventListener(
    "click",
    ({ target }) => target instanceof Element && target.closest(closers) && setOpen(false),
  );
  addEventListener(
    "pointerdown",
    (event) => [opener, tray].some((part) => event.composedPath().includes(part)) || setOpen(false),
  );
  escaped.listen(() => setOpen(false));
}
