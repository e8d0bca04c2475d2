// Builds Minecraft's files with prismarine-nbt, from their specifications. Blocks are lists of `[position, state]`.
import nbt from "prismarine-nbt";
import { nbtFile } from "./other-tools.mjs";

export const compounds = (items) => nbt.list(nbt.comp(items));
export const xyz = ([x, y, z]) => ({ x: nbt.int(x), y: nbt.int(y), z: nbt.int(z) });
export const long = (value) => [Number(BigInt.asIntN(32, value >> 32n)), Number(BigInt.asIntN(32, value))];
const ints = (values) => nbt.list(nbt.int(values));
const signed = (bytes) => nbt.byteArray([...new Int8Array(bytes)]);
const indexIn = ([width, , length], [x, y, z]) => (y * length + z) * width + x;

/** Its properties are in reverse, as the game keeps no order. */
function paletteEntry(state) {
  const [name, ...pairs] = state.replace("]", "").split(/[[,]/);
  const properties = pairs.reverse().map((pair) => [pair.split("=")[0], nbt.string(pair.split("=")[1])]);
  return { Name: nbt.string(name), ...(pairs.length && { Properties: nbt.comp(Object.fromEntries(properties)) }) };
}

/** A block may have its entity's fields third. */
export function structureFile(size, blocks, version = 3578, more = {}) {
  const states = [...new Set(blocks.map(([, state]) => state))];
  const listed = blocks.map(([pos, state, entity]) => ({
    pos: ints(pos),
    state: nbt.int(states.indexOf(state)),
    ...(entity && { nbt: nbt.comp(entity) }),
  }));
  return nbtFile({
    DataVersion: nbt.int(version),
    size: ints(size),
    palette: compounds(states.map(paletteEntry)),
    blocks: compounds(listed),
    ...more,
  });
}

/** Each region's blocks are measured from its least corner. */
export function litematicFile(regions) {
  const fieldsOf = ({ position, size, blocks, more }) => {
    const sides = size.map(Math.abs);
    const states = [...new Set(["minecraft:air", ...blocks.map(([, state]) => state)])];
    const bits = Math.max(2, Math.ceil(Math.log2(states.length)));
    const packed = blocks.reduce(
      (all, [pos, state]) => all | (BigInt(states.indexOf(state)) << BigInt(bits * indexIn(sides, pos))),
      0n,
    );
    const length = Math.ceil((sides[0] * sides[1] * sides[2] * bits) / 64);
    return nbt.comp({
      Position: nbt.comp(xyz(position)),
      Size: nbt.comp(xyz(size)),
      BlockStatePalette: compounds(states.map(paletteEntry)),
      BlockStates: nbt.longArray(Array.from({ length }, (_, i) => long(packed >> BigInt(64 * i)))),
      ...more,
    });
  };
  return nbtFile({ MinecraftDataVersion: nbt.int(2586), Regions: nbt.comp({ ...regions.map(fieldsOf) }) });
}

/** Its states are "id:meta". It packs AddBlocks as WorldEdit does if `more` has that tool's offset. */
export function mceditFile(size, blocks, more = {}) {
  const count = size[0] * size[1] * size[2];
  const [ids, metas, high] = [count, count, Math.ceil(count / 2)].map((length) => new Uint8Array(length));
  for (const [pos, state] of blocks) {
    const [index, [id, meta]] = [indexIn(size, pos), state.split(":").map(Number)];
    [ids[index], metas[index]] = [id & 255, meta];
    high[index >> 1] |= (id >> 8) << (index % 2 === (more.WEOffsetX ? 1 : 0) ? 4 : 0);
  }
  return nbtFile({
    Width: nbt.short(size[0]),
    Height: nbt.short(size[1]),
    Length: nbt.short(size[2]),
    Materials: nbt.string("Alpha"),
    Blocks: signed(ids),
    Data: signed(metas),
    AddBlocks: signed(high),
    ...more,
  });
}
