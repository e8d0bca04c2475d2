// Light by the rules in docs/light.md, from what the API says of voxels and types.

const REACH = 14;

/** The 256 squares of one side that a type covers, as a BigInt. */
function sideOf(type, axis, isHigh) {
  if (!type.boxes || type.cutout || type.opacity < 1 || type.light_filter === "opaque") return 0n;
  let squares = 0n;
  const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
  for (const box of type.boxes.filter((box) => (isHigh ? box[axis + 3] === 1 : box[axis] === 0)))
    for (let i = box[u] * 16; i < box[u + 3] * 16; i++)
      for (let k = box[v] * 16; k < box[v + 3] * 16; k++) squares |= 1n << BigInt(16 * i + k);
  return squares;
}

/** The bytes of one chunk's light. Nothing may give shade above `top`; `range` holds all voxels that there are. */
export async function modelLight(world, chunk, rev, top, range = 2 ** 36) {
  const min = chunk.map((at) => Math.max(32 * at - REACH, -range));
  const max = chunk.map((at, axis) => Math.min(Math.max(32 * at + 31 + REACH, axis === 1 ? top : -range), range - 1));
  const size = max.map((last, axis) => last - min[axis] + 1);
  const strides = [size[1] * size[2], size[2], 1];
  const ids = await world.ids({ min, max }, rev);
  const { blocks } = await world.get("/blocks");
  const sides = blocks.map((type) => [0, 1, 2].map((axis) => [sideOf(type, axis, false), sideOf(type, axis, true)]));
  const whole = (1n << 256n) - 1n;
  const isWalled = (low, high, axis) =>
    (blocks[ids[low]].boxes || blocks[ids[high]].boxes) &&
    (sides[ids[low]][axis][1] | sides[ids[high]][axis][0]) === whole;

  const flood = (levels) => {
    for (let level = 15; level > 1; level--)
      for (let cell = levels.indexOf(level); cell >= 0; cell = levels.indexOf(level, cell + 1))
        for (let way = 0; way < 6; way++) {
          const [axis, step] = [way >> 1, way & 1 ? -1 : 1];
          const at = (Math.floor(cell / strides[axis]) % size[axis]) + step;
          const next = cell + step * strides[axis];
          if (at < 0 || at === size[axis] || levels[next] >= level - 1) continue;
          if (blocks[ids[next]].light_filter === "opaque") continue;
          if (!isWalled(Math.min(cell, next), Math.max(cell, next), axis)) levels[next] = level - 1;
        }
    return levels;
  };

  const sky = new Uint8Array(ids.length);
  for (let x = 0; x < size[0]; x++)
    for (let z = 0; z < size[2]; z++)
      for (let y = size[1] - 1; y >= 0; y--) {
        const cell = x * strides[0] + y * strides[1] + z;
        if (blocks[ids[cell]].light_filter !== "clear" || (y < size[1] - 1 && isWalled(cell, cell + strides[1], 1)))
          break;
        sky[cell] = 15;
      }
  flood(sky);
  const block = flood(Uint8Array.from(ids, (id) => blocks[id].light));
  const first = chunk.reduce((sum, at, axis) => sum + (32 * at - min[axis]) * strides[axis], 0);
  return Buffer.from(
    Uint8Array.from({ length: 32768 }, (_, index) => {
      const cell = first + (index >> 10) * strides[0] + ((index >> 5) & 31) * strides[1] + (index & 31);
      return (sky[cell] << 4) | block[cell];
    }),
  );
}
