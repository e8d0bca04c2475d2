// A strict reader of Prometheus's text format.
import assert from "node:assert/strict";

const LABEL = String.raw`[a-zA-Z_]\w*="(?:[^"\\\n]|\\["\\n])*"`;
const SAMPLE = new RegExp(String.raw`^([a-zA-Z_:][\w:]*)(\{${LABEL}(?:,${LABEL})*\})? (-?\d+(?:\.\d+)?(?:e[+-]\d+)?)$`);

/** The value of each series, by its name with its labels as they were written. */
export async function readMetrics(api) {
  const text = `${await api.get("/metrics")}`;
  assert.ok(text.endsWith("\n"));
  const [values, families] = [{}, new Set()];
  let family;
  for (const line of text.slice(0, -1).split("\n")) {
    if (/^# HELP \w+ \S/.test(line)) continue;
    const declared = line.match(/^# TYPE (\w+) (counter|gauge|histogram)$/);
    if (declared) {
      family = declared[2] === "histogram" ? `${declared[1]}_(bucket|sum|count)` : declared[1];
      assert.ok(!families.has(family), `${line} comes twice`);
      families.add(family);
      continue;
    }
    const [, name, labels = "", value] = line.match(SAMPLE) ?? assert.fail(`this is no sample: ${line}`);
    assert.match(name, new RegExp(`^${family}$`), `${line} stands outside its family`);
    assert.ok(!(name + labels in values), `${line} comes twice`);
    values[name + labels] = Number(value);
  }
  return values;
}
