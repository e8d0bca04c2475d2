// Metrics and logs, read as their collectors would.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { eventually } from "../support/suite.mjs";
import { readMetrics } from "./support/metrics.mjs";
import { withDaemon } from "./support/process.mjs";
import { rawConnection, rawRequest } from "./support/raw.mjs";
import { patience } from "./support/scale.mjs";
import { holding, SECRET, sign } from "./support/tokens.mjs";

describe("metrics", patience, () => {
  it("count what happens", () =>
    withDaemon({}, async ({ api }) => {
      const before = await readMetrics(api);
      const world = await api.createWorld({ generator: "density", seed: 5 });
      const socket = await world.socket();
      await socket.subscribe();
      const { changed } = await world.fill({ min: [0, 0, 0], max: [9, 9, 9] }, "glass");
      await socket.commitsUntil(1);
      for (let time = 0; time < 3; time++) await world.get("/meshes/0/0/0");
      await world.refused("invalid", "GET", "/meshes/0/0/x");
      await eventually(async () => (await readMetrics(api)).voxeld_subscribers === 1);

      const after = await readMetrics(api);
      const rise = (series) => after[`voxeld_${series}`] - (before[`voxeld_${series}`] ?? 0);
      const meshes = 'method="GET",route="/v1/worlds/{world}/meshes/{cx}/{cy}/{cz}"';
      for (const [series, expected] of Object.entries({
        [`requests_total{${meshes},status="2xx"}`]: 3,
        [`requests_total{${meshes},status="4xx"}`]: 1,
        [`request_duration_seconds_count{${meshes}}`]: 4,
        [`request_duration_seconds_bucket{${meshes},le="+Inf"}`]: 4,
        meshes_built_total: 1,
        commits_total: 1,
        voxels_changed_total: changed,
        worlds: 1,
        sockets: 1,
      })) {
        assert.equal(rise(series), expected, series);
      }
      for (const series of [
        "cache_hits_total",
        "cache_bytes",
        "socket_messages_total",
        'stage_seconds_total{stage="generate"}',
      ]) {
        assert.ok(rise(series) > 0, series);
      }
      const buckets = Object.keys(after)
        .filter((series) => series.includes(`_bucket{${meshes}`))
        .map((series) => after[series]);
      assert.deepEqual(
        buckets,
        [...buckets].sort((a, b) => a - b),
      );

      socket.close();
      await eventually(async () => (await readMetrics(api)).voxeld_sockets === 0);
    }));

  it("take no label from a caller", () =>
    withDaemon({}, async ({ api, daemon }) => {
      for (const path of ["/v1/worlds/zebra", "/v1/zebra%22%0a", "/zebra"]) await rawRequest(daemon, "GET", path);
      await rawRequest(daemon, "ZEBRA", "/");
      assert.doesNotMatch(Object.keys(await readMetrics(api)).join(), /zebra/i);
    }));

  it("need a token even where reading is public", () =>
    withDaemon({ args: ["--public-read"], env: { VOXELD_SECRET: SECRET } }, ({ api }) =>
      api.refused("unauthorized", "GET", "/metrics"),
    ));
});

describe("logs", patience, () => {
  /** Gives the request's id. */
  async function askAwkwardly(daemon) {
    const socket = await rawConnection(daemon);
    socket.write('GET /v1/worlds/a"\\%0a\x1b\xff HTTP/1.0\r\nX-Request-Id: not "an" id\r\n\r\n', "latin1");
    return (await socket.ended).match(/X-Request-Id: ([0-9a-f]{16})\r/)[1];
  }
  const options = (format) => ({ args: ["--log-format", format, "--log-requests"], env: { VOXELD_SECRET: SECRET } });

  it("in JSON have one object a line, with the id that the caller was told", () =>
    withDaemon(options("json"), async ({ api, daemon }) => {
      const subject = 'Zoë "the\\builder"';
      const { headers } = await holding(api, sign({ sub: subject })).send("GET", "/v1/worlds/main?rev=private");
      await api.ok("GET", "/healthz", undefined, { "X-Request-Id": "from-the-proxy" });
      const awkwardId = await askAwkwardly(daemon);
      await daemon.stop();

      const lines = daemon.log
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
      for (const { time, level, message } of lines) assert.ok(Date.parse(time) > 0 && level && message);
      const requests = lines.filter(({ message }) => message === "request");
      assert.deepEqual(
        requests.map((line) => [line.request_id, line.method, line.path, line.status, line.subject]),
        [
          [headers.get("x-request-id"), "GET", "/v1/worlds/main", 400, subject],
          ["from-the-proxy", "GET", "/healthz", 200, undefined],
          [awkwardId, "GET", '/v1/worlds/a"\\%0a\x1b?', 400, undefined],
        ],
      );
    }));

  it("in text let no caller start a line or reach the terminal", () =>
    withDaemon(options("text"), async ({ daemon }) => {
      await askAwkwardly(daemon);
      await daemon.stop();
      assert.match(daemon.log, /request .*status=400/);
      for (const line of daemon.log.trimEnd().split("\n")) assert.match(line, /^\d{4}-\S+ (info|warning) [ -~]+$/);
    }));
});
