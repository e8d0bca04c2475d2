// The blocks to build with: nine at hand, and a panel with all of them.

import type { BlockType } from "@voxeld/client";
import type { Blocks } from "../blocks.ts";
import type { Viewer } from "../viewer.ts";
import { button, byId, counted, element, onKey, setChildren, setText } from "./dom.ts";
import { isOpen, onOpen, togglePanel } from "./panels.ts";

const FIRST_AT_HAND = ["planks", "stone", "grass", "sand", "wood", "leaves", "glass", "water", "gold_ore"];
/** A world may have 65,536 types; the search finds the rest. */
const LISTED_MAX = 160;
const SWATCH_PIXELS = 56;

export function mountPalette({ visit: { blocks }, tools }: Viewer): void {
  const search = byId("block-search", HTMLInputElement);
  const atHand = FIRST_AT_HAND.map((name) => blocks.types.findIndex((type) => type.name === name));
  let slot = 0;

  function choose(block: number): void {
    // With no right button, whoever picks a block means to place it.
    tools.choose(document.body.classList.contains("touch") ? { block, tool: "place" } : { block });
  }

  const [hotbar, list] = ["hotbar", "block-list"].map((id) => new Swatches(byId(id), blocks, choose));

  function show(): void {
    if (!atHand.includes(tools.choice.block)) atHand[slot] = tools.choice.block;
    slot = atHand.indexOf(tools.choice.block);
    const chosen = blocks.types[tools.choice.block];
    hotbar.show(
      atHand.map((id) => blocks.types[id]),
      chosen,
    );
    byId("block-in-hand").replaceChildren(drawBlock(chosen, blocks));
    if (!isOpen("blocks")) return;
    const sought = search.value.trim().toLowerCase();
    const found = blocks.types.filter((type) => type.id > 0 && type.name.toLowerCase().includes(sought));
    list.show(found.slice(0, LISTED_MAX), chosen);
    const count = `${found.length > LISTED_MAX ? `the first ${LISTED_MAX} of ` : ""}${counted(found.length, "type")}`;
    setText(byId("block-count"), `In hand: ${chosen.name} · ${count}`);
  }

  for (const index of atHand.keys()) onKey(`Digit${index + 1}`, () => choose(atHand[index]));
  onKey("KeyB", () => togglePanel("blocks"));
  onOpen("blocks", show);
  search.addEventListener("input", show);
  blocks.changed.listen(show);
  tools.choiceChanged.listen(show);
  show();
}

/** A row of buttons. Each stays the same element while it is shown, and so keeps the focus. */
class Swatches {
  private byId = new Map<number, HTMLElement>();

  constructor(
    private readonly parent: HTMLElement,
    private readonly blocks: Blocks,
    private readonly choose: (block: number) => void,
  ) {}

  show(types: BlockType[], chosen: BlockType): void {
    this.byId = new Map(types.map((type) => [type.id, this.swatchOf(type, type === chosen)]));
    setChildren(this.parent, [...this.byId.values()]);
  }

  private swatchOf(type: BlockType, isChosen: boolean): HTMLElement {
    const swatch = this.byId.get(type.id) ?? button({ className: "swatch" }, () => this.choose(type.id));
    swatch.replaceChildren(drawBlock(type, this.blocks));
    return Object.assign(swatch, { title: type.name, ariaLabel: type.name, ariaPressed: String(isChosen) });
  }
}

/** The block seen from a corner, with its own pictures and size. */
function drawBlock(type: BlockType, blocks: Blocks): HTMLCanvasElement {
  const canvas = element("canvas", { width: SWATCH_PIXELS, height: SWATCH_PIXELS });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) return canvas;
  const [half, rise, height] = [0.43 * SWATCH_PIXELS, 0.23 * SWATCH_PIXELS, 0.52 * SWATCH_PIXELS];
  const [x, y, z] = type.size;
  // The top corner nearest the eye, from which the three faces spread.
  const [left, top] = [
    SWATCH_PIXELS / 2 + ((x - z) * half) / 2,
    SWATCH_PIXELS - 1 - y * height - ((2 - x - z) * rise) / 2,
  ];
  const sides = [
    { face: 2, across: [-x * half, -x * rise], down: [z * half, -z * rise], shade: 0 },
    { face: 4, across: [-x * half, -x * rise], down: [0, y * height], shade: 0.16 },
    { face: 0, across: [z * half, -z * rise], down: [0, y * height], shade: 0.34 },
  ];
  for (const { face, across, down, shade } of sides) {
    const picture = blocks.pictureOf(type, face);
    context.setTransform(across[0], across[1], down[0], down[1], left, top);
    context.globalAlpha = picture?.hasAlpha ? 1 : 0.3 + 0.7 * type.opacity;
    context.fillStyle = type.color;
    if (picture) context.drawImage(picture.bitmap, 0, 0, 1, 1);
    else context.fillRect(0, 0, 1, 1);
    context.fillStyle = `rgb(0 0 0 / ${shade})`;
    context.fillRect(0, 0, 1, 1);
  }
  return canvas;
}
