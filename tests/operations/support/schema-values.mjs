// Random values for the schemas in openapi.yaml. Most fit, and are plausible enough to get past the parser; the share
// `wildness` of them is an extreme or anything at all.
import { resolved } from "../../support/contract.mjs";

const EDGES = [7, 8, 15, 16, 31, 32, 36, 53, 63, 64].flatMap((bits) => [2 ** bits - 1, 2 ** bits, -(2 ** bits)]);
const NUMBERS = [0, -1, 0.5, 1e-9, 5e-324, 1e15, 1e300, -1.7e308, ...EDGES];
const TEXTS = ["", " ", "0", "-", "%", "%s%n", "..", "a/b", '"\\', "\0", "a\r\nb", "\ud800", "é😀", "x".repeat(256)];
const JUNK = [null, true, [], {}, [[[]]], [0, 0], { "": null }, ...NUMBERS, ...TEXTS];

export class SchemaValues {
  wildness = 0;

  /** `known` has lists of texts that mean something to the daemon, by the name of their field. */
  constructor(random, known) {
    this.random = random;
    this.known = known;
  }

  isWild() {
    return this.random.chance(this.wildness);
  }

  make(reference, name) {
    const { random } = this;
    const schema = resolved(reference);
    if (this.isWild()) return random.pick(JUNK);
    if ("const" in schema) return schema.const;
    if (schema.enum) return random.pick(schema.enum);
    if (schema.oneOf) return this.make(random.pick(schema.oneOf), name);
    if (schema.allOf) return Object.assign({}, ...schema.allOf.map((part) => this.make(part, name)));
    const type = random.pick([schema.type].flat());
    if (type === "object") return this.#object(schema);
    if (type === "array") return this.#array(schema, name);
    if (type === "string") return this.#text(schema, name);
    if (type === "integer" || type === "number") return this.#number(schema, type);
    if (type === "boolean") return random.chance(0.5);
    return type === "null" ? null : random.pick(JUNK);
  }

  #object({ properties = {}, required = [] }) {
    const isWanted = (name) => (required.includes(name) ? !this.isWild() : this.random.chance(0.3));
    const entries = Object.entries(properties).filter(([name]) => isWanted(name));
    const object = Object.fromEntries(entries.map(([name, schema]) => [name, this.make(schema, name)]));
    return this.isWild() ? { ...object, [this.random.pick(TEXTS)]: 1 } : object;
  }

  #array({ items = {}, prefixItems = [], minItems = 0, maxItems = 3 }, name) {
    const length = this.isWild()
      ? this.random.int(0, 5)
      : this.random.int(minItems, Math.max(minItems, Math.min(maxItems, 3)));
    return Array.from({ length }, (_, index) => this.make(prefixItems[index] ?? items, name));
  }

  #text({ format, examples }, name) {
    const { random } = this;
    if (this.known[name] && random.chance(0.9)) return random.pick(this.known[name]);
    if (format === "uuid") return `00000000-0000-4000-8000-${random.int(1e11, 1e12 - 1)}`;
    if (format === "date-time") return new Date(random.int(0, 4e12)).toISOString();
    return examples && random.chance(0.7) ? random.pick(examples) : `n${random.int(0, 999)}`;
  }

  #number({ exclusiveMinimum, minimum = exclusiveMinimum ?? -Infinity, maximum = Infinity }, type) {
    const { random } = this;
    if (this.isWild()) return random.pick([minimum, maximum, minimum - 1, maximum + 1].filter(Number.isFinite)) ?? 0;
    const reach = random.pick([1, 4, 40]);
    return random[type === "integer" ? "int" : "real"](Math.max(minimum, -reach), Math.min(maximum, reach));
  }
}
