// The list of those who are near. A click on a name goes to them.

import type { Figure } from "../people/crowd.ts";
import { add, distance } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { button, byId, element, setChildren, setText, throttled } from "./dom.ts";
import { isOpen, onOpen } from "./panels.ts";

const LISTED_MAX = 50;
const REFRESH_MS = 500;

export function mountPeople(viewer: Viewer): void {
  const { crowd } = viewer.visit;
  const rows = new WeakMap<Figure, HTMLElement>();

  function rowOf(figure: Figure): HTMLElement {
    const goTo = () =>
      viewer.orbitAround(add(figure.stance.pos, [0, figure.looks.top / 2, 0]), 3 * figure.looks.radius);
    const row =
      rows.get(figure) ?? element("li", {}, button({ title: "Go to" }, goTo, element("span", { className: "grow" })));
    rows.set(figure, row);
    for (const name of row.querySelectorAll(".grow")) setText(name, figure.looks.name);
    return row;
  }

  const refresh = throttled(REFRESH_MS, () => {
    const { size } = crowd.figures;
    byId("people-button").hidden = size === 0;
    setText(byId("people-count"), String(size));
    if (!isOpen("people")) return;
    const away = ({ stance }: Figure) => distance(stance.pos, viewer.rig.pose.eye);
    const nearest = [...crowd.figures.values()].sort((a, b) => away(a) - away(b)).slice(0, LISTED_MAX);
    setChildren(byId("people-list"), nearest.sort((a, b) => a.looks.name.localeCompare(b.looks.name)).map(rowOf));
    setText(
      byId("people-note"),
      size === 0 ? "Nobody is near." : size > LISTED_MAX ? `And ${size - LISTED_MAX} more.` : "",
    );
  });
  crowd.changed.listen(refresh);
  onOpen("people", refresh);
}
