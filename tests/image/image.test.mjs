// Builds the image and runs it as an operator would. `make test-image` picks the engine and makes the archive first.
import assert from "node:assert/strict";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { daemonBinary, projectRoot } from "../support/daemon.mjs";
import { output } from "./programs.mjs";

const engine = await import(`./${process.env.IMAGE_ENGINE}.mjs`);
const VOXEL = "/v1/worlds/main/voxels/1/2000/3";
const CURL = ["--silent", "--show-error", "--noproxy", "*"];

// The build's npm must trust what this machine's does.
const extraCertificates = join(projectRoot, "build/extra-ca.crt");
if (process.env.NODE_EXTRA_CA_CERTS) copyFileSync(process.env.NODE_EXTRA_CA_CERTS, extraCertificates);
process.on("exit", () => {
  engine.cleanUp();
  if (process.env.NODE_EXTRA_CA_CERTS) rmSync(extraCertificates);
});
const config = engine.build(projectRoot);

it("the image has one volume and one port", () => {
  assert.deepEqual(Object.keys(config.Volumes), ["/data"]);
  assert.deepEqual(Object.keys(config.ExposedPorts), ["8080/tcp"]);
});

it("a container serves behind tokens, stops cleanly, and leaves its edits and secret to the next", async (t) => {
  async function withContainer(settings, use) {
    const container = await engine.start(settings);
    try {
      await use(container, (path, ...args) => JSON.parse(container.curl(path, ...CURL, ...args)));
    } finally {
      assert.equal(await container.stop(), 0);
    }
  }
  let authorized;

  await withContainer(["VOXELD_SEED=77"], async (container, request) => {
    await t.test("the daemon is process 1, and not root", () => {
      const status = container.exec("cat", "/proc/1/status");
      assert.match(status, /^Name:\tvoxeld$/m);
      assert.match(status, /^Uid:(\t10001){4}$/m);
    });
    await t.test("the health check passes, and fails where nothing listens", () => {
      const [, ...check] = config.Healthcheck.Test;
      assert.equal(container.exec(...check), "ok");
      assert.throws(() => container.exec("env", "VOXELD_LISTEN=0.0.0.0:8081", ...check), { status: 1 });
    });
    await t.test("the viewer is built in", () => {
      assert.match(container.curl("/", ...CURL, "--compressed"), /viewer\.js/);
    });
    await t.test("it needs a token, which voxeld token gives", () => {
      assert.equal(request(VOXEL).status, 401);
      authorized = ["--header", `Authorization: Bearer ${container.exec("voxeld", "token")}`];
      assert.equal(request(VOXEL, ...authorized, "--request", "PUT", "--data", '{"block":"glass"}').revision, 1);
    });
    await t.test("settings come from the environment", () => {
      assert.equal(request("/v1/worlds/main", ...authorized).seed, 77);
    });
    await t.test("a backup can be made inside", () => {
      const script = "VOXELD_TOKEN=$(voxeld token) voxeld backup /tmp/b; voxeld restore /tmp/b --data /tmp/restored";
      container.exec("sh", "-ec", script);
    });
  });

  await withContainer([], (_, request) => assert.equal(request(VOXEL, ...authorized).block, "glass"));
});

it("the archive runs on a Debian that has none of the libraries installed", () => {
  const name = `${output(daemonBinary, "--version").replace(" ", "-")}-linux-${output("uname", "-m")}`;
  const printed = engine.runOnBareDebian(
    join(projectRoot, "build"),
    `cd /tmp; tar -xzf /mnt/${name}.tar.gz; ln -s /tmp/${name}/bin/voxeld voxeld
     if /mnt/voxeld --version; then exit 1; fi
     ./voxeld serve & for try in $(seq 600); do ./voxeld health && break; sleep 0.1; done
     ./voxeld export land.npy --min -9,-99,-9 --max 9,99,9; ./voxeld import land.npy --at 0,2000,0
     kill $!; wait $!`,
  );
  assert.match(printed, /Revision 1 changed/);
});
