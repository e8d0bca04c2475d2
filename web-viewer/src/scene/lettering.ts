// Paints text for a texture: a name on a dark plate, or a sign's lines in white with a dark edge.

const FONT = "system-ui, sans-serif";
const NAME = { height: 48, size: 32, margin: 14, widthMax: 1024 };
const SIGN = { width: 256, margin: 10, largest: 52, smallest: 12, leading: 1.12 };

function surface(width: number, height: number, size: number): CanvasRenderingContext2D {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("The browser gave no canvas to write on.");
  return Object.assign(pen, { font: `600 ${size}px ${FONT}`, textAlign: "center", textBaseline: "middle" });
}

const pixelsOf = (pen: CanvasRenderingContext2D) => pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);

export function paintName(name: string): ImageData {
  const { height, size, margin, widthMax } = NAME;
  const width = Math.min(Math.ceil(surface(1, 1, size).measureText(name).width) + 2 * margin, widthMax);
  const pen = surface(width, height, size);
  pen.fillStyle = "rgb(18 24 34 / 75%)";
  pen.roundRect(0, 0, width, height, margin);
  pen.fill();
  pen.fillStyle = "#fff";
  pen.fillText(name, width / 2, height / 2 + 1, width - 2 * margin);
  return pixelsOf(pen);
}

function wrapped(line: string, fits: (text: string) => boolean): string[] {
  const rows: string[] = [];
  for (const word of line.split(" ")) {
    const last = rows.length - 1;
    if (last >= 0 && fits(`${rows[last]} ${word}`)) rows[last] += ` ${word}`;
    else rows.push(word);
  }
  return rows;
}

/** In the largest letters that fit. `shape` is the board's height over its width. */
export function paintSign(text: string, shape: number): ImageData {
  const { width, margin, largest, smallest, leading } = SIGN;
  const height = Math.round(width * Math.min(Math.max(shape, 0.125), 2));
  const pen = surface(width, height, largest);
  const room = width - 2 * margin;
  const fits = (row: string) => pen.measureText(row).width <= room;
  let size = largest;
  let rows: string[];
  for (; ; size -= 4) {
    pen.font = `600 ${size}px ${FONT}`;
    rows = text.split("\n").flatMap((line) => wrapped(line, fits));
    if (size <= smallest || (rows.length * size * leading <= height - margin && rows.every(fits))) break;
  }
  rows = rows.slice(0, Math.floor(height / (size * leading)));
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#1c140c", lineWidth: size / 5, lineJoin: "round" });
  for (const [index, row] of rows.entries()) {
    const y = height / 2 + (index - (rows.length - 1) / 2) * size * leading;
    pen.strokeText(row, width / 2, y, room);
    pen.fillText(row, width / 2, y, room);
  }
  return pixelsOf(pen);
}
