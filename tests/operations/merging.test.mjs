// Merges under tokens, and under SIGKILL.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../support/random.mjs";
import { withDaemon } from "./support/process.mjs";
import { patience, scaled, seed } from "./support/scale.mjs";
import { adminOf, holding, SECRET, sign } from "./support/tokens.mjs";

describe("a merge", patience, () => {
  it("needs to read its source, an admin for a new family, and its conflicts within the region", () =>
    withDaemon({ env: { VOXELD_SECRET: SECRET } }, async ({ daemon }) => {
      const live = await adminOf(daemon).createWorld();
      const draft = await live.fork();
      await draft.post("/blocks", { name: "marble" });
      await draft.edit(["voxeld:torch", "marble", "sand"].map((block, x) => ({ op: "set", pos: [x, 0, 0], block })));
      await live.set([2, 0, 0], "dirt");
      const only = (x) => ({ source: { world: draft.info.name }, min: [x, 0, 0], max: [x, 0, 0], conflicts: "ours" });
      const writer = (claims) => holding(live, sign({ scope: "write", sub: "ana", ...claims }));

      const outsider = writer({ worlds: [live.info.name] });
      await outsider.refused("forbidden", "POST", "/merges", only(0));
      await outsider.refused("forbidden", "GET", `/changes?from_world=${draft.info.name}`);
      assert.match((await writer().refused("forbidden", "POST", "/merges", only(1))).detail, /"marble".*admin/);
      const neighbour = writer({ region: { min: [0, 0, 0], max: [1, 0, 0] } });
      assert.match((await neighbour.refused("forbidden", "POST", "/merges", only(2))).detail, /\[2,0,0\]/);
      const { placed, notes } = await neighbour.post("/merges", { ...only(0), actor: "ben" });
      assert.deepEqual([placed, notes], [{ "voxeld:torch": 1 }, ['The actor is the token\'s, "ana", and not "ben".']]);
    }));

  it("is all there after a kill, with its record, or not at all", () =>
    withDaemon({}, async ({ api, daemon }) => {
      const random = new Random(seed);
      const box = { min: [0, 0, 0], max: [255, 15, 255] };
      const live = await api.createWorld();
      const draft = await live.fork();
      const request = { source: { world: draft.info.name } };
      let tookMs = 0;
      for (let round = 0; round < scaled(5, 100); round++) {
        const [revision, block] = [await live.revision(), round % 2 ? "sand" : "stone"];
        await draft.fill(box, block);
        const cutOff = live.send("POST", "/merges", request).catch(() => undefined);
        await sleep(random.int(0, Math.ceil(1.3 * tookMs)));
        await daemon.kill();
        const answer = await cutOff;
        await daemon.start();

        const isMade = (await live.revision()) > revision;
        assert.ok(isMade || answer?.status !== 200);
        const { counts } = await live.summary(box);
        assert.deepEqual([Object.keys(counts).length, block in counts], [1, isMade]);
        // Only if the record was stored with the commit is this no conflict.
        if (isMade) await live.set([0, 0, 0], "glass");
        const started = performance.now();
        assert.equal((await live.post("/merges", request)).changed, isMade ? 0 : 2 ** 20);
        if (isMade) await live.set([0, 0, 0], block);
        else tookMs = performance.now() - started;
      }
    }));
});
