// The rules of placing, on the real daemon. The model knows no property of a joint: it looks at the daemon's boxes.
import assert from "node:assert/strict";
import { it } from "node:test";
import {
  boxContains,
  boxesOf,
  Client,
  editFor,
  placeBlock,
  removeBlock,
  stateKey,
  toggleBlock,
  withProperties,
} from "../../web-viewer/client/dist/index.js";
import { plainFetch } from "../support/exchange.mjs";
import { Random } from "../support/random.mjs";
import { daemonSuite } from "../support/suite.mjs";

const SHAPES = [
  "slab",
  "stairs",
  "fence",
  "wall",
  "pane",
  "door",
  "trapdoor",
  "gate",
  "ladder",
  "torch",
  "layer",
  "pillar",
];
const SITE = { min: [-3, -2, -3], max: [6, 4, 6] };
const WAYS = { north: [0, 0, -1], east: [1, 0, 0], south: [0, 0, 1], west: [-1, 0, 0] };
const [UP, DOWN] = [1, -1].map((y) => [0, y, 0]);
const add = (a, b, times = 1) => a.map((place, axis) => place + times * b[axis]);
const dot = (a, b) => a.reduce((sum, place, axis) => sum + place * b[axis], 0);

/** A click on the middle of a face, moved by `offset`. */
const clickOn = (voxel, normal, direction = WAYS.north, offset = [0, 0, 0]) => ({
  voxel,
  normal,
  direction,
  point: add(add(add(voxel, [0.5, 0.5, 0.5]), normal, 0.5), offset),
});

class Site {
  constructor(world) {
    this.world = world;
  }

  stateAt = (voxel) => (boxContains(SITE, voxel) ? this.types[this.region.get(voxel)] : undefined);

  async read() {
    [{ region: this.region }, this.types] = await Promise.all([this.world.region(SITE), this.world.blocks()]);
    return this;
  }

  async make(placements) {
    await this.world.edit(editFor(this.stateAt, placements));
    await this.read();
    for (const { pos, state } of placements) assert.equal(stateKey(this.stateAt(pos)), stateKey(state));
    return placements.length;
  }

  place(name, click) {
    return this.make(
      placeBlock(
        this.stateAt,
        this.types.find((type) => type.name === name),
        click,
      ),
    );
  }

  /** On the block under `voxel`. */
  stand(name, voxel, direction, offset) {
    return this.place(name, clickOn(add(voxel, DOWN), UP, direction, offset));
  }

  propertiesAt(voxel, ...keys) {
    return keys.map((key) => this.stateAt(voxel).properties[key]).join();
  }
}

/** `offset` is from the middle of the voxel. */
const fills = (type, offset) =>
  type.type === "solid" &&
  boxesOf(type).some(({ min, max }) => offset.every((at, axis) => at + 0.5 > min[axis] && at + 0.5 < max[axis]));

function hasWholeSide(type, way) {
  const across = [way[2], 0, way[0]];
  const corners = [-0.45, 0.45].flatMap((side) =>
    [-0.45, 0.45].map((y) => add(add([0, y, 0], way, 0.49), across, side)),
  );
  return corners.every((corner) => fills(type, corner));
}

function checkArms({ stateAt }, voxel) {
  const type = stateAt(voxel);
  const kin = type.shape === "fence" ? ["fence"] : ["pane", "wall"];
  for (const way of Object.values(WAYS)) {
    const other = stateAt(add(voxel, way));
    const meetsGate = other.shape === "gate" && type.shape !== "pane" && dot(WAYS[other.properties.facing], way) === 0;
    const expected = kin.includes(other.shape) || meetsGate || hasWholeSide(other, add([0, 0, 0], way, -1));
    const hasArm = [-0.05, 0.3].some((y) => fills(type, add([0, y, 0], way, 0.49)));
    assert.equal(hasArm, expected, `${type.name} at ${voxel}, towards ${other.name}`);
  }
}

/** The step is the half towards `facing`, cut by that of crossing stairs ahead, or joined by that of those behind. */
function checkStep({ stateAt }, voxel) {
  const type = stateAt(voxel);
  const { half, facing } = type.properties;
  const own = WAYS[facing];
  const riseAt = (way, times) => {
    const { shape, properties } = stateAt(add(voxel, way, times));
    return shape === "stairs" && properties.half === half ? WAYS[properties.facing] : undefined;
  };
  const [ahead, behind] = [1, -1].map((times) => {
    const rise = riseAt(own, times);
    return rise && dot(rise, own) === 0 && riseAt(rise, -times) !== own ? rise : undefined;
  });
  for (const quarter of [-0.25, 0.25].flatMap((x) => [-0.25, 0.25].map((z) => [x, half === "top" ? -0.25 : 0.25, z]))) {
    const within = (way) => way !== undefined && dot(quarter, way) > 0;
    const expected = ahead ? within(own) && within(ahead) : within(own) || within(behind);
    assert.equal(fills(type, quarter), expected, `${type.name} at ${voxel}, in ${quarter}`);
  }
}

await daemonSuite("the rules of placing", ({ daemon }) => {
  const client = new Client(daemon.url, { fetch: plainFetch });
  let count = 0;
  async function createSite() {
    const blocks = SHAPES.map((shape) => ({ name: shape, shape }));
    const { id } = await client.createWorld({ name: `site-${++count}`, generator: "layers", blocks });
    return new Site(client.world(id)).read();
  }

  it("leave every joint and corner right, whatever the order of placing and removing", async () => {
    const random = new Random(7);
    const site = await createSite();
    const voxels = Array.from({ length: 32 }, (_, index) => [index & 3, index >> 4, (index >> 2) & 3]);
    const names = ["stairs", "stairs", "stairs", "stairs", "fence", "fence", "wall", "pane", "gate", "slab", "stone"];
    const seen = new Set();
    for (let step = 0; step < 400; step++) {
      const voxel = random.pick(voxels);
      const normal = random.chance(0.8) ? UP : DOWN;
      const click = clickOn(add(voxel, normal, -1), normal, random.pick(Object.values(WAYS)));
      if (site.stateAt(voxel).name !== "air") await site.make(removeBlock(site.stateAt, voxel));
      if (random.chance(0.85)) await site.place(random.pick(names), click);
      for (const each of voxels) {
        const { shape, properties } = site.stateAt(each);
        if (shape === "stairs") checkStep(site, each);
        if (["fence", "wall", "pane"].includes(shape)) checkArms(site, each);
        if (shape === "stairs") seen.add(properties.shape);
      }
    }
    assert.equal(seen.size, 5);
  });

  it("turn a block by the face clicked and the way of looking", async () => {
    const site = await createSite();
    const [post, spot] = [[0, 0, 0], WAYS.east];
    await site.stand("stone", post);
    const high = clickOn(post, WAYS.east, [-1, -3, 0.5], [0, 0.2, 0]);
    const onGround = clickOn(add(spot, DOWN), UP, [0.2, -1, 0.5]);
    for (const [name, keys, ...expected] of [
      ["stairs", ["facing", "half"], "west,top", "south,bottom"],
      ["slab", ["type"], "top", "bottom"],
      ["trapdoor", ["facing", "half"], "east,top", "north,bottom"],
      ["gate", ["facing"], "west", "south"],
      ["ladder", ["facing"], "east", "north"],
      ["torch", ["facing"], "east", "up"],
      ["pillar", ["axis"], "x", "y"],
    ]) {
      for (const [index, click] of [high, onGround].entries()) {
        await site.place(name, click);
        assert.equal(site.propertiesAt(spot, ...keys), expected[index], name);
        await site.make(removeBlock(site.stateAt, spot));
      }
    }
  });

  it("double a slab and heap up layers", async () => {
    const site = await createSite();
    for (const x of [0, 1]) await site.stand("slab", [x, 0, 0]);
    await site.place("slab", clickOn([0, 0, 0], UP));
    assert.equal(await site.place("slab", clickOn([0, 0, 0], WAYS.east, WAYS.west, [0, -0.2, 0])), 0);
    await site.place("slab", clickOn([0, 0, 0], WAYS.east, WAYS.west, [0, 0.2, 0]));
    assert.deepEqual(
      [0, 1].map((x) => site.propertiesAt([x, 0, 0], "type")),
      ["double", "double"],
    );

    await site.stand("layer", [3, 0, 0]);
    for (let click = 0; click < 8; click++) await site.place("layer", clickOn([3, 0, 0], UP));
    assert.deepEqual(
      [0, 1].map((y) => site.propertiesAt([3, y, 0], "layers")),
      ["8", "1"],
    );
  });

  it("give a wall a post where it ends or carries something, and tall arms under a block", async () => {
    const site = await createSite();
    for (const x of [0, 1, 2]) await site.stand("wall", [x, 0, 0]);
    const middle = () => site.propertiesAt([1, 0, 0], "east", "north", "up");
    assert.deepEqual([site.propertiesAt([0, 0, 0], "up"), middle()], ["true", "low,none,false"]);
    for (const [name, expected] of Object.entries({ stone: "tall,none,false", torch: "low,none,true" })) {
      await site.stand(name, [1, 1, 0]);
      assert.equal(middle(), expected);
      await site.make(removeBlock(site.stateAt, [1, 1, 0]));
      assert.equal(middle(), "low,none,false");
    }
  });

  it("lower a gate that stands beside a wall", async () => {
    const site = await createSite();
    await site.stand("gate", [0, 0, 0]);
    for (const [wall, expected] of [
      [WAYS.north, "false"],
      [WAYS.east, "true"],
    ]) {
      await site.stand("wall", wall);
      assert.equal(site.propertiesAt([0, 0, 0], "in_wall"), expected);
    }
  });

  it("work on Minecraft's families", async () => {
    const site = await createSite();
    const [fence, door] = ["minecraft:oak_fence[waterlogged=true]", "minecraft:oak_door[powered=true]"];
    await site.world.edit({ ops: [fence, door].map((block, z) => ({ op: "set", pos: [0, 0, 2 * z], block })) });
    await (await site.read()).stand(fence, [1, 0, 0]);
    await site.make(toggleBlock(site.stateAt, [0, 0, 2]));
    assert.equal(site.propertiesAt([0, 0, 0], "east", "waterlogged"), "true,true");
    assert.equal(site.propertiesAt([1, 0, 0], "west", "waterlogged"), "true,false");
    assert.equal(site.propertiesAt([0, 0, 2], "open", "powered"), "true,true");
  });

  it("place, open and remove both halves of a door, and pair two doors", async () => {
    const site = await createSite();
    const door = (x) => [0, 1].map((y) => site.propertiesAt([x, y, 0], "half", "hinge", "open"));
    for (const x of [0, 1]) await site.stand("door", [x, 0, 0], WAYS.north, [-0.3, 0, 0]);
    await site.make(toggleBlock(site.stateAt, [1, 1, 0]));
    assert.deepEqual(door(0), ["lower,left,false", "upper,left,false"]);
    assert.deepEqual(door(1), ["lower,right,true", "upper,right,true"]);
    await site.make(removeBlock(site.stateAt, [0, 1, 0]));
    assert.equal(site.stateAt([0, 0, 0]).name, "air");

    await site.stand("stone", [3, 1, 0]);
    assert.equal(await site.stand("door", [3, 0, 0]), 0);
    assert.deepEqual(toggleBlock(site.stateAt, [3, 1, 0]), []);
  });

  it("are refused if a voxel has changed since it was read", async () => {
    const site = await createSite();
    await site.world.setVoxel([0, 0, 0], "sand");
    await assert.rejects(site.stand("fence", [0, 0, 0]), { status: 409 });
  });

  it("keep only the properties that a shape knows", () => {
    const properties = { facing: "east", age: "3", open: "false", powered: "true" };
    const gate = { name: "any", family: "minecraft:oak_fence_gate", shape: "gate", properties };
    assert.equal(
      withProperties(gate, { open: "true" }).name,
      "minecraft:oak_fence_gate[facing=east,open=true,powered=true]",
    );
    assert.equal(withProperties(gate, { open: "false" }), gate);
  });
});
