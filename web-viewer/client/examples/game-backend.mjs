// A small sandbox game's backend. voxeld holds the world and settles races; the game keeps the rules and inventories.
//
//     node web-viewer/client/examples/game-backend.mjs
//
// `Game` is what a server would call from its handlers. Below it, a short scripted session plays it.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { editFor, toggleBlock } from "@voxeld/client";
import { clientFor, createFreshWorld, runCommand, viewerLink } from "./command.mjs";

const REACH = 6;
const EYE_HEIGHT = 1.6;
const HALF_WIDTH = 0.3;
const HEIGHT = 1.8;
const VILLAGE = { min: [-16, -12, -16], max: [15, 11, 15] };
const DOOR = [4, 0, 0];
const CHEST = [-3, 0, -3];
const PLOTS = { ana: { min: [-14, -12, 5], max: [-8, 11, 11] }, ben: { min: [-5, -12, 5], max: [1, 11, 11] } };

class Game {
  #world;
  #replica;
  #players = new Map();
  /** The revisions that inventories already count. A repeated request gets the same receipt, and counts once. */
  #counted = new Set();

  /** `world` is an admin's, who writes `as` each player. `replica` is a local copy of it. */
  constructor(world, replica) {
    this.#world = world;
    this.#replica = replica;
  }

  /** Drops a player from above a point. `ownWorld` is theirs to read, and their socket shows and tells who is where. */
  async join(name, [x, y, z], ownWorld) {
    const fall = 64;
    const body = { min: [x - HALF_WIDTH, y, z - HALF_WIDTH], max: [x + HALF_WIDTH, y + HEIGHT, z + HALF_WIDTH] };
    const { hits } = await this.#world.sweeps([{ ...body, move: [0, -fall, 0] }]);
    const socket = ownWorld.live({ presence: true, lods: [], onError: (error) => console.error(error.message) });
    const player = { name, inventory: {}, socket };
    this.#players.set(name, player);
    this.move(player, [x, y - (hits[0]?.distance ?? fall), z], 0);
    return player;
  }

  /** A step is no commit: it is not stored, and only the newest is sent. */
  move(player, feet, yaw) {
    player.feet = feet;
    player.socket.show([{ key: player.name, pos: feet, state: { name: player.name, yaw } }]);
  }

  othersSeenBy({ name, socket }) {
    return [...socket.present.values()].filter(({ key }) => key !== name);
  }

  /** From now on the daemon refuses anyone else's write there, whatever its shape. */
  async grantPlot({ name }, { min, max }) {
    await this.#world.putZone(`${name}'s plot`, { min, max, writers: [name] });
    const pos = [min[0] + 3, 0, min[2]];
    const ops = [{ op: "set", pos, block: "minecraft:oak_sign[rotation=8]", data: { text: `${name}'s plot` } }];
    await this.#world.edit({ actor: "game", label: "plot", ops });
  }

  /** Takes all that a chest holds, only if nobody has changed it since it was read. Returns null if someone has. */
  async loot(player, pos) {
    const { data, data_revision } = this.#replica.dataAt(pos);
    const edit = { expect: [{ pos, data_revision }], ops: [{ op: "data", pos, data: {} }] };
    if (!(await this.#try(player, "loot", edit))) return null;
    this.#give(player, data);
    return data;
  }

  /** Opens or shuts both halves in one commit. */
  async useDoor(player, pos) {
    const stateAt = (voxel) => this.#replica.blockAt(voxel);
    await this.#try(player, "door", editFor(stateAt, toggleBlock(stateAt, pos)));
    return stateAt(pos).properties.open === "true" ? "open" : "shut";
  }

  /** The block that a player sees when looking towards a point, if it is within reach. */
  async aim({ feet: [x, y, z] }, point) {
    const origin = [x, y + EYE_HEIGHT, z];
    const direction = point.map((value, axis) => value - origin[axis]);
    return (await this.#world.raycasts([{ origin, direction, max_distance: REACH }])).hits[0];
  }

  /** Breaks a block only if it is still what the player saw. Returns what came out, or null if they were too late. */
  async mine(player, { voxel, block }, requestId) {
    const receipt = await this.#replace(player, "mine", voxel, block, "air", requestId);
    if (receipt && !this.#counted.has(receipt.revision)) {
      this.#counted.add(receipt.revision);
      this.#give(player, receipt.removed);
    }
    return receipt?.removed ?? null;
  }

  /** Puts a block from the inventory against the face that the player aims at, if that voxel is still free. */
  async place(player, { voxel, normal }, block) {
    if (!player.inventory[block]) return false;
    const beside = voxel.map((value, axis) => value + normal[axis]);
    let receipt = null;
    player.inventory[block]--;
    try {
      receipt = await this.#replace(player, "place", beside, "air", block);
    } finally {
      if (!receipt) player.inventory[block]++;
    }
    return receipt !== null;
  }

  /** The blast spares bedrock. */
  explode(player, center, radius) {
    const only = ["grass", "dirt", "stone", "planks", "glass", "gold_ore"];
    const ops = [{ op: "sphere", center, radius, block: "air", only }];
    return this.#try(player, "explosion", { ops });
  }

  /** Undoes one player's explosions, and keeps what others have built there since. */
  rollBack(player) {
    const select = { actor: player.name, label: "explosion" };
    return this.#world.revert({ select, actor: "game", label: `undo ${player.name}` });
  }

  close() {
    for (const { socket } of this.#players.values()) socket.close();
    this.#replica.close();
  }

  #give({ inventory }, counts) {
    for (const [name, count] of Object.entries(counts)) inventory[name] = (inventory[name] ?? 0) + count;
  }

  #replace(player, label, pos, seen, block, idempotencyKey) {
    const edit = { expect: [{ pos, block: seen }], ops: [{ op: "set", pos, block }] };
    return this.#try(player, label, edit, idempotencyKey);
  }

  /** Gives null if an expectation failed. */
  async #try(player, label, edit, idempotencyKey) {
    try {
      const receipt = await this.#world.edit({ ...edit, as: player.name, label }, { idempotencyKey });
      await this.#replica.reached(receipt.revision);
      return receipt;
    } catch (error) {
      if (error.code === "expectation_failed") return null;
      throw error;
    }
  }
}

async function buildVillage(client, name) {
  const info = await createFreshWorld(client, {
    name,
    generator: "layers",
    bounds: VILLAGE,
    blocks: [
      { name: "bedrock", color: "#2e2e33" },
      { name: "roof_slab", size: [1, 0.5, 1], textures: { all: "wood" } },
    ],
    params: {
      layers: [
        { block: "bedrock", below: -10 },
        { block: "stone", below: -4 },
        { block: "dirt", below: -1 },
        { block: "grass", below: 0 },
      ],
    },
  });
  const ops = [
    { op: "box", min: [4, -1, -3], max: [10, 3, 3], block: "planks", hollow: true },
    { op: "box", min: [3, 4, -4], max: [11, 4, 4], block: "roof_slab" },
    { op: "set", pos: DOOR, block: "voxeld:door[facing=east,half=lower]" },
    { op: "set", pos: [DOOR[0], 1, DOOR[2]], block: "voxeld:door[facing=east,half=upper]" },
    { op: "set", pos: CHEST, block: "minecraft:chest", data: { spice: 10 } },
    { op: "box", min: [6, 1, -3], max: [8, 2, 3], block: "glass", only: ["planks"] },
    { op: "set", pos: [-3, 0, 0], block: "gold_ore" },
  ];
  await client.world(info.id).edit({ actor: "game", label: "village", ops });
  await client.world(info.id).update({ spawn: [-8, 0, -6] });
  return info;
}

function list(counts) {
  const entries = Object.entries(counts).filter(([, count]) => count > 0);
  return entries.map(([name, count]) => `${count} ${name}`).join(", ") || "nothing";
}

async function meet(game, players) {
  for (const { name, feet } of players) console.log(`${name} lands at ${feet.map((value) => value.toFixed(1))}.`);
  for (const player of players) {
    while (game.othersSeenBy(player).length === 0 && player.socket.state !== "closed") await sleep(20);
    for (const { key, pos } of game.othersSeenBy(player)) console.log(`${player.name} sees ${key} at ${pos}.`);
    await game.grantPlot(player, PLOTS[player.name]);
  }
}

async function play(game, players) {
  const sights = await Promise.all(players.map((player) => game.aim(player, [-2.5, 0.5, 0.5])));
  const requestIds = players.map(() => randomUUID());
  const loot = await Promise.all(players.map((player, index) => game.mine(player, sights[index], requestIds[index])));
  const first = loot.findIndex((blocks) => blocks !== null);
  const [winner, loser] = [players[first], players[1 - first]];
  console.log(`Both swing at the ${sights[first].block}: ${winner.name} gets ${list(loot[first])}.`);

  await game.mine(winner, sights[first], requestIds[first]);
  console.log(`The request arrives twice: ${winner.name} holds ${list(winner.inventory)}.`);

  const taken = await Promise.all(players.map((player) => game.loot(player, CHEST)));
  const takings = players.map(({ name }, index) => `${name} takes ${list(taken[index] ?? {})}`);
  console.log(`Both reach into the chest: ${takings.join(", and ")}.`);
  console.log(`${winner.name} tries the door, which is now ${await game.useDoor(winner, DOOR)}.`);

  const [x, , z] = PLOTS[winner.name].min;
  await game.explode(loser, [x, 0, z], 2).catch((error) => {
    if (!error.conflict?.zone) throw error;
    console.log(`${loser.name} may not blast at ${error.conflict.pos}: that is ${error.conflict.zone}.`);
  });

  const blast = await game.explode(loser, [3, 0, 0], 3.5);
  console.log(`${loser.name} blows up the hut: ${list(blast.removed)}.`);

  const ground = await game.aim(winner, [-2.5, 0, 1.5]);
  if (await game.place(winner, ground, "gold_ore")) console.log(`${winner.name} sets the gold_ore down again.`);

  const undone = await game.rollBack(loser);
  console.log(`A moderator undoes ${loser.name}: ${undone.changed} of ${blast.changed} voxels are back.`);
}

async function stroll(game, players, seconds) {
  for (const start = performance.now(); performance.now() - start < 1000 * seconds; await sleep(100)) {
    for (const [index, player] of players.entries()) {
      const angle = (performance.now() - start) / 2000 + Math.PI * index;
      game.move(player, [-4 + 4 * Math.cos(angle), 0, -1 - 4 * Math.sin(angle)], (angle * 180) / Math.PI);
    }
  }
}

async function playSession(client, options) {
  const info = await buildVillage(client, options.world);
  const world = client.world(info.id);
  const game = new Game(world, await world.replica(VILLAGE));
  const join = (name, point) => game.join(name, point, clientFor(client.baseUrl, name, "read").world(info.id));
  console.log(`Watch at ${viewerLink(client, info)}`);
  try {
    const players = [await join("ana", [-5.5, 9, 0.5]), await join("ben", [0.5, 9, 0.5])];
    await meet(game, players);
    await play(game, players);
    console.log(`The village is left with ${(await world.summary(VILLAGE)).counts.gold_ore ?? 0} gold_ore.`);
    await stroll(game, players, options.stroll);
  } finally {
    game.close();
  }
}

await runCommand(
  "game",
  "Plays a short session of a sandbox game.",
  { world: ["village", "the new world's name"], stroll: [0, "seconds for which the players then walk about"] },
  playSession,
);
