// Helpers for the page. Nothing in the viewer parses HTML, so whatever users have written stays text.

import { isTyping } from "../motion/input.ts";

type ElementClass<Kind> = abstract new () => Kind;

export function byId(id: string): HTMLElement;
export function byId<Kind extends Element>(id: string, kind: ElementClass<Kind>): Kind;
export function byId(id: string, kind: ElementClass<Element> = HTMLElement): Element {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${kind.name} #${id}.`);
  return found;
}

export function fieldOf(form: HTMLFormElement, name: string): { value: string } {
  const found = form.elements.namedItem(name);
  if (!found || !("value" in found)) throw new Error(`The form #${form.id} has no field ${name}.`);
  return found as { value: string };
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Unlike replaceChildren(), it leaves in place those that stay, so they keep the focus and a click in progress. */
export function setChildren(parent: Element, children: Element[]): void {
  const staying = new Set(children);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  for (const [index, child] of children.entries())
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
}

export function button(properties: Partial<HTMLButtonElement>, click: () => void, ...children: (Node | string)[]) {
  const made = element("button", { type: "button", ...properties }, ...children);
  made.addEventListener("click", click);
  return made;
}

/** `name` is that of a symbol in the page, without its "i-". */
export function icon(name: string): SVGElement {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/** Gives the keys back to the view. */
export const focusView = () => byId("view").focus();

export function onSubmit(form: HTMLFormElement, submit: () => void): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
}

/** `shortcut` is a key's code, or "Ctrl+" or "Ctrl+Shift+" and a letter. */
export function onKey(shortcut: string, press: () => void): void {
  addEventListener("keydown", (event) => {
    const chord = `Ctrl+${event.shiftKey ? "Shift+" : ""}${event.key?.toUpperCase()}`;
    const pressed = event.ctrlKey || event.metaKey ? chord : event.code;
    if (pressed !== shortcut || event.altKey || isTyping(event)) return;
    event.preventDefault();
    press();
  });
}

/** Binds the buttons that have `data-<name>` to one choice among `values`. Returns a function that shows the choice. */
export function bindChoice<Value extends string>(
  name: string,
  values: readonly Value[],
  choose: (value: Value) => void,
) {
  const buttonsOf = (value: Value) => document.querySelectorAll(`button[data-${name}="${value}"]`);
  for (const value of values) for (const each of buttonsOf(value)) each.addEventListener("click", () => choose(value));
  return (chosen: Value | undefined) => {
    for (const value of values) for (const each of buttonsOf(value)) each.ariaPressed = String(value === chosen);
  };
}

/** Runs `task` now or soon, but never twice within `ms`; the last request is not lost. */
export function throttled(ms: number, task: () => void): () => void {
  let isResting = false;
  let isWanted = false;
  const run = () => {
    isWanted = isResting;
    if (isResting) return;
    isResting = true;
    setTimeout(() => {
      isResting = false;
      if (isWanted) run();
    }, ms);
    task();
  };
  return run;
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
