// A small sandbox game's backend. voxeld holds the world and settles races; the game keeps the rules and inventories.
//
//     node web-viewer/client/examples/game-backend.mjs
//
// `Game` is what a server would call from its handlers. Below it, a short scripted session plays it.
import { randomUUID } from "node:crypto";
import { clientFor, createFreshWorld, runCommand, viewerLink } from "./command.mjs";

const REACH = 6;
const EYE_HEIGHT = 1.6;
const HALF_WIDTH = 0.3;
const HEIGHT = 1.8;

class Game {
  #world;
  #worldAs;
  #players = new Map();
  /** The revisions that inventories already count. A repeated request gets the same receipt, and counts once. */
  #counted = new Set();

  /** `worldAs(actor, scope)` gives the world as someone of that name may use it. */
  constructor(worldAs) {
    this.#worldAs = worldAs;
    this.#world = worldAs("game", "read");
  }

  /** Drops a player from above a point, and leaves them where they land. */
  async join(name, [x, y, z]) {
    const fall = 64;
    const body = { min: [x - HALF_WIDTH, y, z - HALF_WIDTH], max: [x + HALF_WIDTH, y + HEIGHT, z + HALF_WIDTH] };
    const { hits } = await this.#world.sweeps([{ ...body, move: [0, -fall, 0] }]);
    const player = {
      name,
      feet: [x, y - (hits[0]?.distance ?? fall), z],
      inventory: {},
      world: this.#worldAs(name, "write"),
    };
    this.#players.set(name, player);
    return player;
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
      for (const [name, count] of Object.entries(receipt.removed)) {
        player.inventory[name] = (player.inventory[name] ?? 0) + count;
      }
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
    return player.world.edit({ actor: player.name, label: "explosion", ops });
  }

  /** Undoes all that one player did, and keeps what others have built there since. */
  rollBack(player) {
    const world = this.#worldAs("moderator", "admin");
    return world.revert({ select: { actor: player.name }, actor: "moderator", label: `undo ${player.name}` });
  }

  async #replace(player, label, pos, seen, block, idempotencyKey) {
    const edit = { actor: player.name, label, expect: [{ pos, block: seen }], ops: [{ op: "set", pos, block }] };
    try {
      return await player.world.edit(edit, { idempotencyKey });
    } catch (error) {
      if (error.code === "expectation_failed") return null;
      throw error;
    }
  }
}

const VILLAGE = { min: [-16, -12, -16], max: [15, 11, 15] };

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
    { op: "box", min: [4, 0, 0], max: [4, 1, 0], block: "air" },
    { op: "box", min: [6, 1, -3], max: [8, 2, 3], block: "glass", only: ["planks"] },
    { op: "set", pos: [-3, 0, 0], block: "gold_ore" },
  ];
  await client.world(info.id).edit({ actor: "game", label: "village", ops });
  return info;
}

function list(counts) {
  const entries = Object.entries(counts).filter(([, count]) => count > 0);
  return entries.map(([name, count]) => `${count} ${name}`).join(", ") || "nothing";
}

async function playSession(client, options) {
  const info = await buildVillage(client, options.world);
  const world = client.world(info.id);
  const game = new Game((actor, scope) => clientFor(client.baseUrl, actor, scope).world(info.id));
  console.log(`Watch at ${viewerLink(client, info)}`);

  const players = await Promise.all([game.join("ana", [-5.5, 9, 0.5]), game.join("ben", [0.5, 9, 0.5])]);
  for (const { name, feet } of players) console.log(`${name} lands at ${feet.map((value) => value.toFixed(1))}.`);

  const sights = await Promise.all(players.map((player) => game.aim(player, [-2.5, 0.5, 0.5])));
  const requestIds = players.map(() => randomUUID());
  const loot = await Promise.all(players.map((player, index) => game.mine(player, sights[index], requestIds[index])));
  const first = loot.findIndex((blocks) => blocks !== null);
  const [winner, loser] = [players[first], players[1 - first]];
  console.log(`Both swing at the ${sights[first].block}: ${winner.name} gets ${list(loot[first])}.`);

  await game.mine(winner, sights[first], requestIds[first]);
  console.log(`The request arrives twice: ${winner.name} holds ${list(winner.inventory)}.`);

  const blast = await game.explode(loser, [3, 0, 0], 3.5);
  console.log(`${loser.name} blows up the hut: ${list(blast.removed)}.`);

  const ground = await game.aim(winner, [-2.5, 0, 1.5]);
  if (await game.place(winner, ground, "gold_ore")) console.log(`${winner.name} sets the gold_ore down again.`);

  const undone = await game.rollBack(loser);
  console.log(`A moderator undoes ${loser.name}: ${undone.changed} of ${blast.changed} voxels are back.`);
  console.log(`The village holds ${list((await world.summary(VILLAGE)).counts)}.`);
}

await runCommand(
  "game",
  "Plays a short session of a sandbox game.",
  { world: ["village", "the new world's name"] },
  playSession,
);
