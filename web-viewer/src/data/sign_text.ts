// The text in a voxel's data: `{"text": "…"}`, or a Minecraft sign's lines.

import { fieldsOf, listOf, shortened } from "../untrusted.ts";

const TEXT_MAX = 400;
const NESTING_MAX = 16;

export interface SignText {
  front: string;
  back: string;
}

/** A text component, without its colours and styles. In a list of mixed kinds, NBT wraps a string as `{"": "…"}`. */
function flattened(component: unknown, depth = 0): string {
  if (typeof component !== "object") return String(component ?? "");
  if (component === null || depth > NESTING_MAX) return "";
  const { text, "": wrapped, fallback, translate, extra } = fieldsOf(component);
  const pieces = Array.isArray(component) ? component : [text ?? wrapped ?? fallback ?? translate, ...listOf(extra)];
  return pieces.map((piece) => flattened(piece, depth + 1)).join("");
}

/** A line is plain text, a component, or a component written out as JSON. */
function lineOf(line: unknown): string {
  if (typeof line !== "string" || !/^["[{]/.test(line)) return flattened(line);
  try {
    const component: unknown = JSON.parse(line);
    // Someone may have written just "[1]".
    return listOf(component).some((piece) => typeof piece === "number") ? line : flattened(component);
  } catch {
    return line;
  }
}

const tidied = (text: string) => shortened(text.trim(), TEXT_MAX);
const textOf = (lines: unknown[]) => tidied(lines.map((line) => lineOf(line).replace(/§./g, "")).join("\n"));

/** Undefined if there is none. A sign that is written on one side shows that on both. */
export function signTextOf(data: unknown): SignText | undefined {
  const { text, front_text, back_text, Text1, Text2, Text3, Text4 } = fieldsOf(data);
  const [front, back] = [front_text, back_text].map((side) => textOf(listOf(fieldsOf(side).messages)));
  const first = typeof text === "string" ? tidied(text) : front || textOf([Text1, Text2, Text3, Text4]) || back;
  return first ? { front: first, back: back || first } : undefined;
}
