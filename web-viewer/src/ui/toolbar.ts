// The tools, the brushes, undo and redo.

import { DIRECTIONS, type Direction } from "../building/undo_stack.ts";
import { clamp } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { bindChoice, byId, focusView, onKey } from "./dom.ts";
import { report, saySkipped } from "./messages.ts";

export function mountToolbar({ input, tools, editor, visit }: Viewer): void {
  const size = byId("brush-size", HTMLInputElement);
  const showTool = bindChoice("tool", ["break", "place", "select"], (tool) => tools.choose({ tool }));
  const showShape = bindChoice("shape", ["single", "box", "sphere"], (shape) => tools.choose({ shape }));

  function show(): void {
    showTool(tools.choice.tool);
    showShape(tools.choice.shape);
    size.hidden = tools.choice.shape === "single";
    for (const direction of DIRECTIONS)
      byId(direction, HTMLButtonElement).disabled = !editor.undoStack.can(direction) || visit.pinned !== undefined;
  }

  function step(direction: Direction): void {
    editor
      .step(direction)
      .then(
        (outcome) => outcome && saySkipped(outcome),
        report(direction === "undo" ? "The edit was not undone" : "The edit was not redone"),
      );
  }

  size.addEventListener("input", () =>
    tools.choose({ size: clamp(Math.round(Number(size.value)), Number(size.min), Number(size.max)) }),
  );
  size.addEventListener("change", () => {
    size.value = String(tools.choice.size);
  });
  size.addEventListener("keydown", ({ key }) => key === "Enter" && focusView());
  input.clicked.listen(({ point, button }) => tools.click(point, button).catch(report("The edit was not made")));
  for (const direction of DIRECTIONS) byId(direction).addEventListener("click", () => step(direction));
  onKey("Ctrl+Z", () => step("undo"));
  for (const shortcut of ["Ctrl+Shift+Z", "Ctrl+Y"]) onKey(shortcut, () => step("redo"));
  for (const signal of [tools.choiceChanged, editor.undoStack.changed, visit.changed]) signal.listen(show);
  show();
}
