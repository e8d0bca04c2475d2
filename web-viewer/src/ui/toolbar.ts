// The tools, the brushes and undo.

import { clamp } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { bindChoice, byId, counted, onKey } from "./dom.ts";
import { report, say } from "./messages.ts";

export function mountToolbar({ input, tools, editor, visit }: Viewer): void {
  const size = byId("brush-size", HTMLInputElement);
  const undoButton = byId("undo", HTMLButtonElement);
  const showTool = bindChoice("tool", ["break", "place", "select"], (tool) => tools.choose({ tool }));
  const showShape = bindChoice("shape", ["single", "box", "sphere"], (shape) => tools.choose({ shape }));

  function show(): void {
    showTool(tools.choice.tool);
    showShape(tools.choice.shape);
    size.hidden = tools.choice.shape === "single";
    undoButton.disabled = editor.undoable.length === 0 || visit.pinned !== undefined;
  }

  async function undo(): Promise<void> {
    if (visit.pinned !== undefined) return;
    const skipped = await editor.undo();
    if (skipped > 0) say(`Undone, but for ${counted(skipped, "voxel")} that others have changed since.`);
  }

  size.addEventListener("input", () =>
    tools.choose({ size: clamp(Math.round(Number(size.value)), Number(size.min), Number(size.max)) }),
  );
  size.addEventListener("change", () => {
    size.value = String(tools.choice.size);
  });
  input.clicked.listen(({ point, button }) => tools.click(point, button).catch(report("The edit was not made")));
  const tryUndo = () => undo().catch(report("The edit was not undone"));
  undoButton.addEventListener("click", tryUndo);
  onKey("Ctrl+Z", tryUndo);
  for (const signal of [tools.choiceChanged, editor.undoableChanged, visit.changed]) signal.listen(show);
  show();
}
