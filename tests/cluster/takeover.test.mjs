// A restored backup that is started on the broker of the primary that it came from.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { patience } from "../operations/support/scale.mjs";
import { restoreFile, saveBackup } from "./support/backups.mjs";
import { writeLabels } from "./support/contents.mjs";
import { primaryArgs, statusOf, untilPublished, untilStatus } from "./support/nodes.mjs";
import { scenario } from "./support/scene.mjs";

/** What docs/change-feed.md lists for a primary. */
const permissions = {
  publish: ["voxeld.>", ...["INFO", "MSG.GET", "CREATE", "UPDATE"].map((verb) => `$JS.API.STREAM.${verb}.*`)],
  subscribe: ["_INBOX.>"],
};

describe("a restored daemon", { ...patience, concurrency: true }, () => {
  scenario("leaves a live primary alone, until it is told to take over", async (scene) => {
    const { url } = await scene.broker({ authorization: { users: [{ user: "a", password: "b", permissions }] } });
    const broker = { url: url.replace("//", "//a:b@") };
    const live = await scene.primary(broker);
    const copy = await scene.node({ dataDir: await restoreFile(await saveBackup(live)), args: primaryArgs(broker) });
    const { role, ready, problem } = await untilStatus(copy, ({ role, broker }) => role !== "primary" || broker);
    assert.deepEqual([role, ready], ["superseded", false]);
    assert.match(problem, /still runs.*--take-over.*--separate/);
    assert.ok(copy.log.includes(problem));
    await copy.api.world("main").refused("not_primary", "DELETE", "");
    await writeLabels(live.api.world("main"), ["undisturbed"]);
    await untilPublished(live);

    copy.args.push("--take-over");
    await copy.restart();
    await untilPublished(copy);
    await untilStatus(live, ({ role }) => role === "superseded");
  });

  scenario("takes over unasked from a primary that is gone", async (scene) => {
    const broker = await scene.broker();
    const lost = await scene.primary(broker);
    const dataDir = await restoreFile(await saveBackup(lost));
    await lost.kill();
    const { stream, epoch } = await statusOf(await scene.primary(broker, { dataDir }));
    assert.ok((await broker.stream(stream)).config.subjects.every((subject) => subject.endsWith(`.${epoch}`)));
  });
});
