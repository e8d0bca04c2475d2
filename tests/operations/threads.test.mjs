// Every kind of work at once. make runs this against build/tsan/voxeld, which exits with an error after a data race.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Random } from "../support/random.mjs";
import { Ledger, YARD } from "./support/ledger.mjs";
import { vanish } from "./support/nuisance.mjs";
import { withDaemon } from "./support/process.mjs";
import { pregenerate, sampleRequest, samples, texture } from "./support/samples.mjs";
import { patience, scaled, seed } from "./support/scale.mjs";

const ROUNDS = scaled(12, 150);
const BATCH_EDITS = 64;
const options = {
  args: ["--threads", "4", "--cache-mb", "2", "--generated-mb", "1", "--log-requests"],
  env: { TSAN_OPTIONS: "halt_on_error=1 second_deadlock_stack=1" },
};

/** Each does one round of its kind of work. */
function workers({ api, daemon }, ledger, chain) {
  const random = new Random(seed);
  const [main, yard] = [api.world("main"), ledger.world];
  const near = () => [random.int(-40, 40), random.int(-40, 40), random.int(-40, 40)];
  const sphere = () => ({ op: "sphere", center: near(), radius: random.int(1, 12), block: random.int(0, 9) });
  /** The world may be deleted or pruned at any moment. */
  const attempt = async (target, ...request) => {
    const { status, json } = await target.send(...request);
    assert.ok(status < 500, `${request[0]} ${request[1]}: ${json?.detail}`);
  };

  return {
    async editOverHttp() {
      for (let edit = 0; edit < 4; edit++) assert.equal((await ledger.write())?.status, 200);
    },
    async editOnSocket() {
      let left = 4;
      await ledger.writeOnSocket(await yard.socket(), 3, () => left-- > 0);
    },
    /** So many wait that rounds are applied over others that are not yet durable. Each expects the one before. */
    async editInBatch(round) {
      const edits = Array.from({ length: BATCH_EDITS }, (_, index) => {
        const step = BATCH_EDITS * round + index;
        return {
          ops: [{ op: "set", pos: [1, 1, 1], block: 1 + (step % 2), data: step }],
          expect: [{ pos: [1, 1, 1], data_revision: step }],
          idempotency_key: `step-${step}`,
        };
      });
      const { results } = await chain.post("/edits/batch", { edits });
      assert.equal(results.at(-1).revision, BATCH_EDITS * (round + 1));
    },
    async editLand() {
      await main.edit([sphere(), { op: "copy", ...YARD, to: near(), source: { world: yard.info.name } }]);
      await attempt(main, "POST", "/reverts", { select: { after: Math.max((await main.revision()) - 2, 0) } });
    },
    async readLand() {
      const nodes = [0, 0, 1, 3].map((lod) => [lod, random.int(-1, 0), random.int(-1, 0), random.int(-1, 0)]);
      await Promise.all([
        main.post("/batch", { kind: "mesh", nodes }),
        main.get(`/meshes/${nodes[0].slice(1).join("/")}`),
      ]);
    },
    async follow() {
      const socket = await yard.socket();
      const revision = await yard.revision();
      await socket.subscribe({
        since: Math.max(revision - 8, 0),
        lods: [0, 2],
        encoding: random.pick(["json", "binary"]),
      });
      await socket.commitsUntil((await ledger.write()).json.revision);
      socket.close();
    },
    async changeSettings(round) {
      await main.ok("PATCH", "", { retention: { max_revisions: random.int(3, 9) } });
      await yard.post("/blocks", { name: `type-${round}` });
      await main.ok("PUT", `/textures/t${round % 3}`, texture);
      const { id } = await api.post("/v1/jobs", pregenerate("main", [random.int(0, 200), 31, 63]));
      for (const method of ["GET", "DELETE"]) await api.ok(method, `/v1/jobs/${id}`);
    },
    async forkAndDelete() {
      const fork = await yard.fork();
      const socket = await fork.socket();
      await socket.subscribe();
      const requests = Array.from({ length: 12 }, () => random.pick(samples.filter(({ name }) => name.includes("~"))));
      await Promise.all([
        ...requests.map((sample) => attempt(api, ...sampleRequest(sample, fork.info.name))),
        attempt(fork, "DELETE", ""),
      ]);
      await socket.closed;
    },
    async operate(round) {
      await Promise.all([api.get("/metrics"), api.get("/v1/worlds"), round % 6 === 0 && api.get("/v1/backup")]);
      for (let client = 0; client < 4; client++) await vanish(daemon, yard, random);
    },
  };
}

describe("mixed load", patience, () => {
  it("loses nothing, and ends cleanly", () =>
    withDaemon(options, async (running) => {
      const ledger = new Ledger(await running.api.createWorld(), seed);
      const chain = await running.api.createWorld({ name: "chain" });
      await Promise.all(
        Object.values(workers(running, ledger, chain)).map(async (work) => {
          for (let round = 0; round < ROUNDS; round++) await work(round);
        }),
      );
      await ledger.audit();
      assert.equal(ledger.refused.size, 0);
    }));
});
