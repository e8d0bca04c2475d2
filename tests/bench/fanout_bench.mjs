// Edits until the last of 1,000 subscribers has them, beside a bare libwebsockets loop that replays the same messages.
import { once } from "node:events";
import { join } from "node:path";
import { atMost, interleave, medianOf, ratioOf, row, title } from "./support/measure.mjs";
import { builtProgram, resultIn, run, start, withFolder } from "./support/processes.mjs";
import { withService } from "./support/service.mjs";

const SUBSCRIBERS = 1000;

async function listen(port, { waves, edits }, record) {
  const args = [port, SUBSCRIBERS, waves, edits, record];
  const { seconds, messages } = resultIn(await run(builtProgram("programs/subscribers"), args));
  return { seconds, messages: messages / SUBSCRIBERS };
}

async function bareLoop(load, record) {
  const server = start(builtProgram("programs/bare_sockets"), [record]);
  try {
    const [port] = await Promise.race([once(server.stdout, "data"), server.ended]);
    return await listen(Number(port), load, "/dev/null");
  } finally {
    await server.stop();
  }
}

async function compare(heading, load, record) {
  const [ours, peer] = await interleave(5, [
    () => withService((service) => listen(service.daemon.port, load, record)),
    () => bareLoop(load, record),
  ]);
  title(`${heading}, until the last of ${SUBSCRIBERS} subscribers has heard`);
  for (const [name, rounds] of [
    ["a bare libwebsockets loop, which stores nothing", peer],
    ["voxeld, durable commits included", ours],
  ]) {
    row(name, medianOf(rounds, "seconds") * 1000, `ms; ${medianOf(rounds, "messages").toFixed(0)} messages each`);
  }
  atMost("times the bare loop", ratioOf(ours, peer, "seconds"), 1.5);
}

await withFolder(async (folder) => {
  const record = join(folder, "messages");
  await compare("The median of 100 edits, one at a time", { waves: 100, edits: 1 }, record);
  await compare("A stream of 1000 edits, sent without waiting", { waves: 1, edits: 1000 }, record);
});
