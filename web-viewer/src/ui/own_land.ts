// The part of the form for a new world that gives it a heightmap, a palette and veins.

import type { Client, NewWorld } from "@voxeld/client";
import { button, byId, element, fieldOf } from "./dom.ts";

type Params = NonNullable<NewWorld["params"]>;

const GROUND = ["grass", "dirt", "stone", "sand", "water"];
const MADE_BY: Record<string, string[] | undefined> = {
  heightmap: GROUND,
  terrain: [
    ...GROUND,
    ...["dry_grass", "gravel", "snow", "coal_ore", "iron_ore", "gold_ore", "wood", "birch_wood", "pine_wood"],
    ...["leaves", "birch_leaves", "pine_leaves", "autumn_leaves"],
  ],
};
const BUILT_IN = [...(MADE_BY.terrain ?? []), "planks", "glass", "air"];

const labelled = (text: string, control: HTMLElement) => element("label", {}, text, control);
const numberIn = ({ value }: { value: string }) => (value === "" ? undefined : Number(value));
const isBuiltIn = (name: string) => BUILT_IN.includes(name.toLowerCase());

/** One entry of the palette, or one vein: a block of the land, and the one that takes its place. */
class Row {
  readonly host = element("select");
  readonly block = element("input", { required: true, placeholder: "new or built-in", autocomplete: "off" });
  readonly color = element("input", { type: "color" });
  readonly amount = element("input", { type: "number", step: "any", min: "0", max: "100", placeholder: "1" });
  readonly above = element("input", { type: "number", placeholder: "any" });
  readonly below = element("input", { type: "number", placeholder: "any" });
  readonly root = element("fieldset", { className: "fields wide" });

  constructor(
    readonly isVein: boolean,
    remove: () => void,
  ) {
    this.color.value = isVein ? "#c040e0" : "#c1622d";
    const colorField = labelled("Colour", this.color);
    this.block.addEventListener("input", () => {
      colorField.hidden = isBuiltIn(this.name);
    });
    const limits = [labelled("From y", this.above), labelled("Below y", this.below), labelled("Percent", this.amount)];
    this.root.append(
      labelled(isVein ? "A vein in" : "Replace", this.host),
      labelled(isVein ? "Of" : "With", this.block),
      ...(isVein ? limits : []),
      colorField,
      button({ className: "quiet" }, remove, "Remove"),
    );
  }

  get name(): string {
    return this.block.value.trim();
  }

  offer(hosts: string[]): void {
    const chosen = hosts.includes(this.host.value) ? this.host.value : this.isVein ? "stone" : "grass";
    this.host.replaceChildren(...hosts.map((name) => element("option", { selected: name === chosen }, name)));
  }
}

function ownBlocks(rows: Row[]): Pick<NewWorld, "blocks" | "params"> {
  const palette: Record<string, string> = {};
  const types = new Map<string, { name: string; color: string }>();
  for (const { isVein, host, name, color } of rows) {
    if (!isBuiltIn(name) && !types.has(name.toLowerCase())) types.set(name.toLowerCase(), { name, color: color.value });
    if (isVein) continue;
    if (host.value in palette) throw new Error(`It replaces ${host.value} twice.`);
    palette[host.value] = name;
  }
  const veins = rows
    .filter((row) => row.isVein)
    .map((row) => ({
      block: row.name,
      in: palette[row.host.value] ?? row.host.value,
      amount: numberIn(row.amount),
      above: numberIn(row.above),
      below: numberIn(row.below),
    }));
  return { blocks: [...types.values()], params: { palette, veins } };
}

/** Few pictures span all greys, so the form's heights are those of the darkest and the lightest pixel. */
async function uploadHeightmap(client: Client, form: HTMLFormElement): Promise<Params> {
  const file = byId("heightmap-file", HTMLInputElement).files?.[0];
  if (!file) throw new Error("Choose a grey PNG.");
  const [lowest, highest, sea_level, scale] = ["lowest", "highest", "sea_level", "scale"].map((name) =>
    Number(fieldOf(form, name).value),
  );
  if (highest < lowest) throw new Error("The highest ground lies under the lowest.");
  const { id, darkest, lightest } = await client.addHeightmap(new Uint8Array(await file.arrayBuffer()));
  const span = lightest > darkest ? (highest - lowest) / (lightest - darkest) : 0;
  const low = lowest - span * darkest;
  return { heightmap: id, low, high: low + span, sea_level, scale };
}

/** Returns a function that gives what the form says of these. It uploads the heightmap, if there is one. */
export function mountOwnLand(client: Client, form: HTMLFormElement) {
  const rows = new Set<Row>();
  const generator = () => fieldOf(form, "generator").value;

  function showWhatApplies(): void {
    const hosts = MADE_BY[generator()];
    for (const [id, applies] of Object.entries({
      "heightmap-fields": generator() === "heightmap",
      "own-blocks": hosts,
    }))
      Object.assign(byId(id), { hidden: !applies, disabled: !applies });
    for (const row of hosts ? rows : []) row.offer(hosts ?? []);
  }

  function addRow(isVein: boolean): void {
    const row: Row = new Row(isVein, () => {
      rows.delete(row);
      row.root.remove();
    });
    rows.add(row);
    byId("add-replacement").before(row.root);
    showWhatApplies();
    row.block.focus();
  }

  byId("new-generator").addEventListener("change", showWhatApplies);
  byId("add-replacement").addEventListener("click", () => addRow(false));
  byId("add-vein").addEventListener("click", () => addRow(true));
  showWhatApplies();

  return async (): Promise<Pick<NewWorld, "blocks" | "params">> => {
    const own = MADE_BY[generator()] && rows.size > 0 ? ownBlocks([...rows]) : {};
    if (generator() !== "heightmap") return own;
    return { ...own, params: { ...own.params, ...(await uploadHeightmap(client, form)) } };
  };
}
