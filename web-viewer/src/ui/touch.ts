// A stick and two buttons that stand in for the keyboard on a touch screen.

import type { Viewer } from "../viewer.ts";
import { byId } from "./dom.ts";

export function watchForTouch(): void {
  document.body.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
  addEventListener("pointerdown", ({ pointerType }) => pointerType === "touch" && document.body.classList.add("touch"));
}

export function mountTouchControls({ input }: Viewer): void {
  const stick = byId("stick");
  whileHeld(stick, (event) => {
    const { left, top, width } = stick.getBoundingClientRect();
    const radius = width / 2;
    const [x, y] = event ? [event.clientX - left - radius, event.clientY - top - radius] : [0, 0];
    const scale = 1 / Math.max(Math.hypot(x, y), radius);
    input.stick = [x * scale, input.stick[1], -y * scale];
    byId("stick-knob").style.translate = `${x * scale * 70}% ${y * scale * 70}%`;
  });

  for (const [id, lift] of [
    ["move-up", 1],
    ["move-down", -1],
  ] as const) {
    whileHeld(byId(id), (event) => {
      input.stick = [input.stick[0], event ? lift : 0, input.stick[2]];
    });
  }
}

/** Tells of the press and each move after it, and then of the release with undefined. */
function whileHeld(control: HTMLElement, tell: (event: PointerEvent | undefined) => void): void {
  control.addEventListener("pointerdown", (event) => {
    control.setPointerCapture(event.pointerId);
    tell(event);
  });
  control.addEventListener("pointermove", (event) => control.hasPointerCapture(event.pointerId) && tell(event));
  control.addEventListener("lostpointercapture", () => tell(undefined));
  control.addEventListener("contextmenu", (event) => event.preventDefault());
}
