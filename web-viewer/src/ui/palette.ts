// The blocks to build with: nine at hand, and a panel with those of the world and the library, one for each family.

import { type Client, familyOf } from "@voxeld/client";
import type { Block } from "../block_traits.ts";
import type { Blocks } from "../blocks.ts";
import type { Viewer } from "../viewer.ts";
import { drawBlock } from "./block_icon.ts";
import { button, byId, counted, onKey, setChildren, setText } from "./dom.ts";
import { report } from "./messages.ts";
import { isOpen, onOpen, togglePanel } from "./panels.ts";

const FIRST_AT_HAND = ["planks", "stone", "grass", "sand", "wood", "leaves", "glass", "water", "gold_ore"];
/** A world may have 65,536 types; the search finds the rest. */
const LISTED_MAX = 160;

export function mountPalette({ visit: { blocks }, tools }: Viewer, client: Client): void {
  const search = byId("block-search", HTMLInputElement);
  const atHand = [...FIRST_AT_HAND];
  let slot = 0;

  function choose(block: string): void {
    // With no right button, whoever picks a block means to place it.
    tools.choose(document.body.classList.contains("touch") ? { block, tool: "place" } : { block });
  }

  const [hotbar, list] = ["hotbar", "block-list"].map((id) => new Swatches(byId(id), blocks, choose));
  const typesAtHand = () => atHand.map((name) => blocks.named(name) ?? blocks.types[0]);

  function show(): void {
    const chosen = tools.blockInHand;
    const held = typesAtHand().findIndex((type) => familyOf(type) === familyOf(chosen));
    if (held >= 0) slot = held;
    atHand[slot] = chosen.name;
    hotbar.show(typesAtHand(), chosen);
    byId("block-in-hand").replaceChildren(drawBlock(chosen, blocks));
    if (!isOpen("blocks")) return;
    const found = findFamilies(blocks, search.value.trim().toLowerCase());
    list.show(found.slice(0, LISTED_MAX), chosen);
    const count = `${found.length > LISTED_MAX ? `the first ${LISTED_MAX} of ` : ""}${counted(found.length, "type")}`;
    setText(byId("block-count"), `In hand: ${familyOf(chosen)} · ${count}`);
  }

  for (const index of atHand.keys()) onKey(`Digit${index + 1}`, () => choose(atHand[index]));
  onKey("KeyB", () => togglePanel("blocks"));
  onOpen("blocks", () => {
    show();
    if (blocks.library.length > 0) return;
    client.library().then((library) => blocks.offer(library), report("The library of blocks was not loaded"));
  });
  search.addEventListener("input", show);
  blocks.changed.listen(show);
  tools.choiceChanged.listen(show);
  show();
}

/** The world's own blocks, then the library's, then the world's families, of which an import may bring hundreds. */
function findFamilies(blocks: Blocks, sought: string): Block[] {
  const own = blocks.types.slice(1);
  const library = blocks.library.map((type) => blocks.named(type.name) ?? type);
  const found = new Map<string, Block>();
  for (const type of [...own.filter((each) => each.family === undefined), ...library, ...own]) {
    if (!found.has(familyOf(type)) && type.name.toLowerCase().includes(sought)) found.set(familyOf(type), type);
  }
  return [...found.values()];
}

/** A row of buttons. Each stays the same element while it is shown, and so keeps the focus. */
class Swatches {
  private byName = new Map<string, HTMLElement>();

  constructor(
    private readonly parent: HTMLElement,
    private readonly blocks: Blocks,
    private readonly choose: (block: string) => void,
  ) {}

  show(types: Block[], chosen: Block): void {
    this.byName = new Map(types.map((type) => [type.name, this.swatchOf(type, familyOf(type) === familyOf(chosen))]));
    setChildren(this.parent, [...this.byName.values()]);
  }

  private swatchOf(type: Block, isChosen: boolean): HTMLElement {
    const swatch = this.byName.get(type.name) ?? button({ className: "swatch" }, () => this.choose(type.name));
    swatch.replaceChildren(drawBlock(type, this.blocks));
    return Object.assign(swatch, { title: familyOf(type), ariaLabel: familyOf(type), ariaPressed: String(isChosen) });
  }
}
