// The list of worlds, with create and delete.

import type { Client, NewWorld, WorldInfo } from "@voxeld/client";
import type { Quality } from "../land/detail.ts";
import { formatLink } from "../link.ts";
import { button, byId, counted, element, fieldOf, onSubmit } from "./dom.ts";
import { report } from "./messages.ts";
import { mountOwnLand } from "./own_land.ts";
import { onOpen } from "./panels.ts";
import { ask } from "./question.ts";

const GENERATORS: NonNullable<NewWorld["generator"]>[] = ["terrain", "heightmap", "density", "layers", "empty"];

/** `quality` gives the one that the user has chosen, which goes along to the next world. */
export function mountWorlds(client: Client, quality: () => Quality | undefined): void {
  const list = byId("world-list");
  const more = byId("more-worlds");
  const form = byId("new-world", HTMLFormElement);
  const readOwnLand = mountOwnLand(client, form);
  let next: string | undefined;
  let lastAsked = 0;

  async function showPage(after: string | undefined): Promise<void> {
    const asked = ++lastAsked;
    const page = await client.listWorlds({ after });
    if (asked !== lastAsked) return;
    if (after === undefined) list.replaceChildren();
    list.append(...page.worlds.map(rowOf));
    next = page.next ?? undefined;
    more.hidden = next === undefined;
    if (after === undefined) list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  function rowOf(world: WorldInfo): HTMLElement {
    const origin = world.parent ? `fork of ${world.parent.name}` : world.generator;
    const ariaCurrent = world.id === document.body.dataset.world ? "page" : null;
    const link = element(
      "a",
      { href: formatLink({ world: world.name, quality: quality() }), ariaCurrent },
      element("span", {}, world.name),
      element("span", { className: "quiet" }, `${origin} · ${counted(world.revision, "revision")}`),
    );
    const remove = button(
      { className: "quiet", ariaLabel: `Delete ${world.name}`, title: "Delete" },
      () => deleteWorld(world, row).catch(report("The world was not deleted")),
      "✕",
    );
    const row = element("li", {}, link, remove);
    return row;
  }

  async function deleteWorld({ id, name }: WorldInfo, row: HTMLElement): Promise<void> {
    const text = `Delete “${name}” and all of its history? This cannot be undone.`;
    if (!(await ask({ text, yes: "Delete", isFinal: true }))) return;
    await client.world(id).delete();
    row.remove();
  }

  async function createWorld(): Promise<void> {
    const seed = fieldOf(form, "seed").value;
    const { name } = await client.createWorld({
      name: fieldOf(form, "name").value.trim(),
      generator: GENERATORS.find((generator) => generator === fieldOf(form, "generator").value),
      seed: seed === "" ? undefined : Number(seed),
      ...(await readOwnLand()),
    });
    enterWorld(formatLink({ world: name, quality: quality() }));
  }

  const reportListing = report("The worlds could not be listed");
  onOpen("worlds", () => showPage(undefined).catch(reportListing));
  more.addEventListener("click", () => showPage(next).catch(reportListing));
  onSubmit(form, () => createWorld().catch(report("The world was not created")));
}

/** Loads the page afresh even if the address stays the same, as when a missing world has just been created. */
export function enterWorld(link: string): void {
  history.pushState(null, "", link);
  location.reload();
}
