// Starts the viewer on the world that the address names. A page shows one world; going to another loads it afresh.

import { Client, VoxeldError, type WorldInfo } from "@voxeld/client";
import { findScope, takeIdentity } from "./identity.ts";
import { QUALITIES } from "./land/detail.ts";
import { parseLink } from "./link.ts";
import { overview, viewFromSpawn } from "./opening_view.ts";
import { probeGraphics } from "./scene/stage.ts";
import { Traffic } from "./traffic.ts";
import { mountAccount, NOT_A_TOKEN } from "./ui/account.ts";
import { mountAddress } from "./ui/address.ts";
import { mountCompare } from "./ui/compare.ts";
import { byId } from "./ui/dom.ts";
import { mountFiles } from "./ui/files.ts";
import { mountHelp } from "./ui/help.ts";
import { mountHud } from "./ui/hud.ts";
import { mountInspector } from "./ui/inspector.ts";
import { mountMap } from "./ui/map.ts";
import { askForToken, describe, isAccessRefused, showNotice, warn } from "./ui/messages.ts";
import { mountPalette } from "./ui/palette.ts";
import { mountPanels, openPanel } from "./ui/panels.ts";
import { mountPeople } from "./ui/people.ts";
import { mountStats } from "./ui/stats.ts";
import { mountTimeOfDay } from "./ui/time_of_day.ts";
import { mountTimeline } from "./ui/timeline.ts";
import { mountToolbar } from "./ui/toolbar.ts";
import { mountTouchControls, watchForTouch } from "./ui/touch.ts";
import { mountWorlds } from "./ui/worlds.ts";
import { automaticQuality, Viewer } from "./viewer.ts";
import { Visit } from "./visit.ts";

const identity = takeIdentity(() => warn(NOT_A_TOKEN));
const { token, claims } = identity;
const link = parseLink(location.hash);
const traffic = new Traffic();
const client = new Client(new URL(".", import.meta.url), { token, fetch: traffic.fetch });
let worldName = link.world;
let viewer: Viewer | undefined;

addEventListener("hashchange", () => {
  const { world } = parseLink(location.hash);
  if (world !== worldName || !document.body.dataset.world || location.hash.includes("token=")) location.reload();
});
watchForTouch();
mountPanels();
mountAccount(client, identity);
mountWorlds(client, () => (viewer?.link ?? link).quality);
start().catch(explainFailure);

async function start(): Promise<void> {
  const graphics = probeGraphics();
  if (!graphics) {
    showNotice(
      "This browser has no WebGL2",
      "The viewer needs it to draw. Turn on hardware acceleration, or try another browser. The API works without it.",
    );
    return;
  }
  const info = await findWorld();
  if (!info) return explainAbsence(undefined);

  worldName = info.name;
  const world = client.world(info.id);
  const opening = link.pose ?? (info.bounds ? overview(info.bounds) : viewFromSpawn(world, info));
  const [types, pose] = await Promise.all([world.blocks(), opening]);
  const visit = new Visit(world, info, types, identity.name, QUALITIES[automaticQuality(graphics.isSoftware)]);
  visit.ended.listen((error) => void reopenOrExplain(info, error));

  const canvas = byId("view", HTMLCanvasElement);
  canvas.addEventListener("webglcontextrestored", () => location.reload());
  canvas.addEventListener("webglcontextlost", (event) => {
    event.preventDefault();
    showNotice("The browser has stopped drawing", "It has lost its graphics context. Reload the page to go on.");
  });
  viewer = new Viewer(canvas, visit, pose, graphics.isSoftware);
  for (const mount of [
    mountHud,
    mountHelp,
    mountInspector,
    mountPeople,
    mountToolbar,
    mountTouchControls,
    mountTimeline,
    mountTimeOfDay,
    mountMap,
    mountFiles,
    mountAddress,
  ])
    mount(viewer);
  mountPalette(viewer, client);
  mountCompare(viewer, client);
  mountStats(viewer, traffic);
  viewer.follow(link);
}

/** The one in the link; else `main`, or any that this user may see. */
async function findWorld(): Promise<WorldInfo | undefined> {
  if (link.world) return client.world(link.world).info();
  try {
    return await client.world("main").info();
  } catch (error) {
    if (!(error instanceof VoxeldError) || error.code === "unauthorized") throw error;
    return (await client.listWorlds({ limit: 1 })).worlds[0];
  }
}

/** A world that was made again, or restored from a backup, has the same name and a new id. */
async function reopenOrExplain({ name, id }: WorldInfo, error: unknown): Promise<void> {
  const namesake = await client
    .world(name)
    .info()
    .catch(() => undefined);
  if (namesake && namesake.id !== id) location.reload();
  else explainFailure(error);
}

function explainFailure(error: unknown): void {
  // The land keeps trying, and each failure would open the panel again.
  if (!byId("notice").hidden) return;
  if (isAccessRefused(error)) {
    if (token) showNotice("The token was refused", describe(error));
    else if (error instanceof VoxeldError && error.code === "forbidden")
      showNotice("The server refused this page", describe(error));
    else showNotice("This server needs a token", "Its operator can make one with “voxeld token”.");
    askForToken();
  } else if (error instanceof VoxeldError && error.code === "world_not_found") {
    void explainAbsence(worldName);
  } else {
    showNotice("The world could not be loaded", describe(error));
  }
}

/** The world of that name is missing; or, without a name, there is none that this user may see. */
async function explainAbsence(name: string | undefined): Promise<void> {
  const mayCreate = (await findScope(client, identity).catch(() => "none")) === "admin";
  const limit = claims?.worlds && `The token is only for ${claims.worlds.map((each) => `“${each}”`).join(", ")}.`;
  if (name) showNotice("No such world", `There is no world named “${name}”. It may have been deleted. ${limit ?? ""}`);
  else if (limit) showNotice("No such world", `${limit} This server has no world of that name.`);
  else
    showNotice(
      "There are no worlds yet",
      mayCreate ? "Create one to begin." : "It takes an admin's token to create one.",
    );
  if (mayCreate || (name && !limit)) openPanel("worlds");
  else askForToken();
}
