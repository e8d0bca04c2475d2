// Drop a file to place it; select a box to download it.

import type { ImportReceipt, Mirror, Rotation } from "@voxeld/client";
import { parseNumbers } from "../link.ts";
import { SCREEN_CENTER, type ScreenPoint } from "../motion/input.ts";
import { add, type Box, boxBetween, subtract, vec3, voxelAt } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { byId, counted, element, fieldOf, focusView, onSubmit } from "./dom.ts";
import { report, say } from "./messages.ts";
import { escaped, openPanel } from "./panels.ts";
import { ask } from "./question.ts";

const ROTATIONS: Rotation[] = [0, 90, 180, 270];
const MIRRORS: Mirror[] = ["x", "y", "z"];
const FORMATS = ["glb", "vox", "schem", "npy"] as const;
const FILE_BYTES_MAX = 256 << 20;
/** Where a file dropped on the sky goes: this far along the pointer, plus its own size. */
const IN_THE_AIR = 12;
const BLOCKS_NAMED = 8;
const NPY_CAUTION = "An .npy holds block numbers without names, and another world may number its blocks differently.";

export function mountFiles(viewer: Viewer): void {
  mountImport(viewer);
  mountDownload(viewer);
}

function mountImport(viewer: Viewer): void {
  const picker = byId("import-file", HTMLInputElement);
  const place = (files: Iterable<File>, point: ScreenPoint) => {
    focusView();
    for (const file of files) {
      const unsay = say(`Placing ${file.name}…`);
      importFile(viewer, file, point)
        .catch(report(`${file.name} was not placed`))
        .finally(unsay);
    }
  };

  byId("choose-file").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    place(picker.files ?? [], SCREEN_CENTER);
    picker.value = "";
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
    viewer.input.pointer = viewer.input.pointOf(event);
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    place(event.dataTransfer.files, viewer.input.pointOf(event));
  });
}

/** Stands the file's model on the block under `point`, centred. */
async function importFile({ visit, tools, editor, display }: Viewer, file: File, point: ScreenPoint): Promise<void> {
  editor.requirePresent();
  if (file.size > FILE_BYTES_MAX) throw new Error(`The file is over ${FILE_BYTES_MAX >> 20} MiB.`);
  const form = new FormData(byId("import-form", HTMLFormElement));
  const options = {
    rotate: ROTATIONS.find((rotation) => String(rotation) === form.get("rotate")),
    mirror: MIRRORS.find((mirror) => mirror === form.get("mirror")),
    air: form.has("air"),
    actor: visit.actor,
    label: `import ${[...file.name].slice(0, 60).join("")}`,
  };
  const { lens } = display;
  const [target, bytes] = await Promise.all([
    tools.exactTargetAt(point, true),
    file.arrayBuffer().then((buffer) => new Uint8Array(buffer)),
  ]);
  const { size, format } = await visit.world.importFile(bytes, {
    ...options,
    at: target?.voxel ?? visit.info.spawn,
    dry_run: true,
  });

  const foot = target
    ? add(target.voxel, target.normal)
    : voxelAt(add(lens.eye, lens.rayThrough(...point), IN_THE_AIR + Math.max(...size)));
  const centred = subtract(foot, [size[0] >> 1, 0, size[2] >> 1]);
  const { min, max } = visit.bounds;
  const at = vec3((axis) => Math.max(Math.min(centred[axis], max[axis] + 1 - size[axis]), min[axis]));
  if (
    format === "npy" &&
    !(await confirmBlocks(await visit.world.importFile(bytes, { ...options, at, dry_run: true })))
  )
    return;
  const { changed, left_out } = await editor.commit(() => visit.world.importFile(bytes, { ...options, at }));
  say([`Placed ${file.name}: ${counted(changed, "voxel")}.`, ...left_out].join(" "));
}

async function confirmBlocks({ placed }: ImportReceipt): Promise<boolean> {
  const names = Object.keys(placed);
  const listed = [...names.slice(0, BLOCKS_NAMED), ...(names.length > BLOCKS_NAMED ? ["and more"] : [])].join(", ");
  return names.length === 0 || ask({ text: `${NPY_CAUTION} Here they stand for: ${listed}.`, yes: "Place it" });
}

function mountDownload({ visit, tools }: Viewer): void {
  const form = byId("download-form", HTMLFormElement);
  let isTyping = false;

  function typedBox(): Box | undefined {
    const [min, max] = ["min", "max"].map((name) => parseNumbers(fieldOf(form, name).value, 3));
    return (
      min &&
      max &&
      boxBetween(
        vec3((axis) => Math.floor(min[axis])),
        vec3((axis) => Math.floor(max[axis])),
      )
    );
  }

  function show(box: Box | undefined): void {
    // What was typed stays, also when the selection is dropped.
    if (box && !isTyping)
      for (const corner of ["min", "max"] as const) fieldOf(form, corner).value = box[corner].join(", ");
    const typed = typedBox();
    fieldOf(form, "size").value = typed
      ? `${vec3((axis) => typed.max[axis] - typed.min[axis] + 1).join(" × ")} voxels`
      : "";
  }

  async function download(): Promise<void> {
    const box = typedBox();
    if (!box) throw new Error("Give each corner as three numbers, like 4, 0, -12.");
    const format = FORMATS.find((each) => each === fieldOf(form, "format").value) ?? "glb";
    const { bytes, note, revision } = await visit.world.exportRegion(box, format, { rev: visit.revision });
    const href = URL.createObjectURL(new Blob([bytes.slice()]));
    element("a", { href, download: `${visit.info.name}-${revision}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    if (note) say(note);
    if (format === "npy") say(`${NPY_CAUTION} To move a build, use .schem or .vox.`);
  }

  form.addEventListener("input", () => {
    isTyping = true;
    tools.select(typedBox());
    isTyping = false;
  });
  tools.selectionChanged.listen(() => {
    show(tools.selection);
    if (tools.selection && !isTyping) openPanel("files");
  });
  escaped.listen(() => tools.select(undefined));
  onSubmit(form, () => download().catch(report("The box was not downloaded")));
  show(visit.info.bounds ?? undefined);
}
