// The writes whose URL also has a GET, and so an ETag.
import { PNG } from "pngjs";

export const WRONG_ETAG = '"0123456789abcdef"';

/** The method, the path in a world, and a body that differs with each number from 1 to 12. */
export const conditionalWrites = [
  ["DELETE", "", () => undefined],
  ["PATCH", "", (number) => ({ retention: { max_revisions: 100 + number } })],
  ["POST", "/blocks", (number) => ({ name: `new-${number}`, color: "#102030" })],
  ["PATCH", "/blocks/stone", (number) => ({ color: `#1020${number + 10}` })],
  ["PUT", "/textures/stone", (number) => PNG.sync.write(new PNG({ width: number, height: number }))],
  ["PUT", "/voxels/1/2/3", (number) => ({ block: number })],
  ["PUT", "/region?min=0,0,0&max=0,0,1", (number) => Uint16Array.of(number, 1)],
  ["POST", "/edits", (number) => ({ ops: [{ op: "set", pos: [number, 0, 0], block: "stone" }] })],
];

export async function etagOf(world, path) {
  return (await world.send("HEAD", path)).headers.get("etag");
}
