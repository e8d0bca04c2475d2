// Reads and writes voxel files with other people's libraries. Voxels are a Map from "x,y,z" (y up) to what is there.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import validator from "gltf-validator";
import nbt from "prismarine-nbt";
import readVox from "vox-reader";

const listOf = (chunks) => [chunks ?? []].flat();

/** Moves the least corner of the occupied box to 0,0,0. */
function fromLeastCorner(voxels) {
  const least = [0, 1, 2].map((axis) => voxels.reduce((low, [pos]) => Math.min(low, pos[axis]), Infinity));
  return new Map(voxels.map(([pos, value]) => [String(pos.map((at, axis) => at - least[axis])), value]));
}

/** Colours, by vox-reader. It handles the flat, unrotated scenes that an export is. */
export function voxColors(bytes) {
  const file = readVox(bytes);
  const voxels = listOf(file.nshp).flatMap(({ nodeId, models: [[model]] }) => {
    const { x, y, z } = listOf(file.size)[model];
    assert.ok(Math.max(x, y, z) <= 256, "a model is at most 256 a side");
    const parent = listOf(file.ntrn).find(({ child }) => child === nodeId);
    const [tx, ty, tz] = parent.frames[0]._t.split(" ").map(Number);
    return listOf(file.xyzi)[model].values.map((voxel) => {
      const { r, g, b } = file.rgba.values[voxel.i - 1];
      const pos = [voxel.x - (x >> 1) + tx, voxel.z - (z >> 1) + tz, -(voxel.y - (y >> 1) + ty)];
      return [pos, `#${Buffer.from([r, g, b]).toString("hex")}`];
    });
  });
  return fromLeastCorner(voxels);
}

/** A .vox file of one model, from `[x, y, z, colour index]` in its own axes. It has the default palette. */
export function voxFile(size, voxels) {
  const integers = (...values) => Buffer.from(new Int32Array(values).buffer);
  const chunk = (id, content) => Buffer.concat([Buffer.from(id), integers(content.length, 0), content]);
  const body = Buffer.concat([
    chunk("SIZE", integers(...size)),
    chunk("XYZI", Buffer.concat([integers(voxels.length), Buffer.from(voxels.flat())])),
  ]);
  return Buffer.concat([Buffer.from("VOX "), integers(150), Buffer.from("MAIN"), integers(0, body.length), body]);
}

/** The root's name and fields, and the states other than air, by prismarine-nbt. */
export async function schemStates(bytes) {
  const { parsed } = await nbt.parse(bytes, "big");
  const fields = nbt.simplify(parsed);
  const { Width, Height, Length, Palette, BlockData } = fields;
  const stateOf = new Map(Object.entries(Palette).map(([state, id]) => [id, state]));
  const states = new Map();
  let [index, id, shift] = [0, 0, 0];
  for (const byte of BlockData) {
    id |= (byte & 0x7f) << shift;
    shift += 7;
    if (byte & 0x80) continue;
    const pos = [index % Width, Math.floor(index / (Width * Length)), Math.floor(index / Width) % Length];
    if (stateOf.get(id) !== "minecraft:air") states.set(String(pos), stateOf.get(id));
    [index, id, shift] = [index + 1, 0, 0];
  }
  assert.equal(index, Width * Height * Length);
  return { name: parsed.name, fields, states };
}

export function nbtFile(fields) {
  return gzipSync(nbt.writeUncompressed(nbt.comp(fields, "")));
}

/** A version 3 .schem of one row of states along x, with one block entity. */
export function schemFile(row) {
  const states = [...new Set(row)];
  const schematic = nbt.comp({
    Version: nbt.int(3),
    DataVersion: nbt.int(3465),
    Width: nbt.short(row.length),
    Height: nbt.short(1),
    Length: nbt.short(1),
    Blocks: nbt.comp({
      Palette: nbt.comp(Object.fromEntries(states.map((state, id) => [state, nbt.int(id)]))),
      Data: nbt.byteArray(row.map((state) => states.indexOf(state))),
      BlockEntities: nbt.list(nbt.comp([{ Id: nbt.string("minecraft:chest"), Pos: nbt.intArray([0, 0, 0]) }])),
    }),
  });
  return nbtFile({ Schematic: schematic });
}

/** Debian's Python, since that is the one which has Debian's NumPy. */
function python(script, input) {
  return execFileSync("/usr/bin/python3", ["-c", `import io, json, sys, numpy as np\n${script}`], { input });
}

/** One .npy file for each array in a Python list expression. */
export function npyFiles(arrays) {
  const script = `
def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue().hex()
print(json.dumps([saved(array) for array in ${arrays}]))`;
  return JSON.parse(python(script)).map((hex) => Buffer.from(hex, "hex"));
}

/** The dtype, the shape and the ids other than 0, by NumPy. */
export function npyIds(bytes) {
  const script = `
array = np.load(io.BytesIO(sys.stdin.buffer.read()))
ids = [[",".join(map(str, pos)), int(array[tuple(pos)])] for pos in np.argwhere(array)]
print(json.dumps({"dtype": array.dtype.name, "shape": array.shape, "ids": ids}))`;
  const { ids, ...rest } = JSON.parse(python(script, bytes));
  return { ...rest, ids: new Map(ids) };
}

/** Asserts that Khronos's validator finds no error or warning. Gives the JSON, and triangles in world metres. */
export async function validGlb(bytes) {
  const { issues } = await validator.validateBytes(new Uint8Array(bytes));
  assert.deepEqual(
    issues.messages.filter(({ severity }) => severity <= 1),
    [],
  );
  assert.equal(issues.numErrors + issues.numWarnings, 0);

  const jsonEnd = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, jsonEnd));
  const view = (index) => {
    const { byteOffset, byteLength } = json.bufferViews[index];
    return new Uint8Array(bytes.subarray(jsonEnd + 8 + byteOffset, jsonEnd + 8 + byteOffset + byteLength));
  };
  const array = (Type, accessor) => new Type(view(json.accessors[accessor].bufferView).buffer);
  const triangles = (json.meshes?.[0].primitives ?? []).flatMap(({ attributes, indices, material }) => {
    const positions = array(Float32Array, attributes.POSITION);
    const colors = array(Uint8Array, attributes.COLOR_0);
    const order = [...array(Uint32Array, indices)];
    return Array.from({ length: order.length / 3 }, (_, triangle) => {
      const vertices = order.slice(3 * triangle, 3 * triangle + 3);
      return {
        block: json.materials[material].name,
        corners: vertices.map((vertex) =>
          json.nodes[0].translation.map((at, axis) => at + positions[3 * vertex + axis]),
        ),
        shaded: vertices.some((vertex) => colors[4 * vertex] < 255),
      };
    });
  });
  return { json, triangles, view };
}
