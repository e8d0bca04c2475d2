// Meshes as sets of single faces, and the same by the plain rule, to compare them.
import { boxAt, plus, voxelsIn } from "./model.mjs";

export const FACE_STEPS = {
  "+x": [1, 0, 0],
  "-x": [-1, 0, 0],
  "+y": [0, 1, 0],
  "-y": [0, -1, 0],
  "+z": [0, 0, 1],
  "-z": [0, 0, -1],
};

/** Each face that the quads cover, as sorted text like `3,0,31 +y 1`. */
export function facesOf(quads) {
  return quads
    .flatMap(({ pos, size, face, block }) => [...voxelsIn(boxAt(pos, size))].map((cell) => `${cell} ${face} ${block}`))
    .sort();
}

/** The faces that a chunk of a model shows. `types` is the world's block list. */
export function visibleFaces(model, types, chunk) {
  const origin = chunk.map((value) => value * 32);
  const faces = [];
  for (const cell of voxelsIn(boxAt([0, 0, 0], [32, 32, 32]))) {
    const pos = plus(origin, cell);
    const own = types[model.get(pos)];
    if (own.type === "gas") continue;
    for (const [face, step] of Object.entries(FACE_STEPS)) {
      const other = types[model.get(plus(pos, step))];
      const reaches = face === "-y" || own.size["xyz".indexOf(face[1])] === 1;
      const hides =
        other.type !== "gas" && other.size.every((side) => side === 1) && (other.opacity === 1 || other === own);
      if (!reaches || !hides) faces.push(`${cell} ${face} ${own.id}`);
    }
  }
  return faces.sort();
}
