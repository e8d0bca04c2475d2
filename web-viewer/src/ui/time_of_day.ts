// The panel that sets the time of day.

import { HOURS, NOON } from "../scene/daylight.ts";
import type { Viewer } from "../viewer.ts";
import { byId, onKey } from "./dom.ts";

const twoDigits = (number: number) => String(Math.floor(number)).padStart(2, "0");

export function mountTimeOfDay(viewer: Viewer): void {
  const slider = byId("hour", HTMLInputElement);
  let shown: number | undefined;

  slider.addEventListener("input", () => viewer.setHour(slider.valueAsNumber));
  onKey("KeyN", () => viewer.setHour(Math.abs(viewer.display.hour - NOON) < HOURS / 4 ? 0 : NOON));
  viewer.ticked.listen(() => {
    const { hour } = viewer.display;
    if (hour === shown) return;
    shown = hour;
    slider.valueAsNumber = hour;
    slider.ariaValueText = `${twoDigits(hour)}:${twoDigits((hour * 60) % 60)}`;
    byId("hour-text").textContent = slider.ariaValueText;
  });
}
