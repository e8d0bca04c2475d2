// Runs Minetest's server once, on loopback and a new world of mapgen v7, with the mod in ../minetest.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { peerProgram } from "../../support/peers.mjs";
import { benchFile, resultIn, run, withFolder } from "./processes.mjs";

const TICKS_PER_SECOND = 100;

async function freePort() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  await once(socket, "listening");
  const { port } = socket.address();
  socket.close();
  await once(socket, "close");
  return port;
}

/** The processor time of this process's children that have ended: cutime and cstime in proc(5). */
function childrenCpuSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[13]) + Number(fields[14])) / TICKS_PER_SECOND;
}

/**
 * Emerges the box from `task.min` to `task.max`, then runs the file that `task.script` names, if any. Gives that
 * script's figures, the voxels `generated`, and the `cpuSeconds` from the start of emerging until all was saved.
 */
export function runMinetest(task) {
  return withFolder(async (folder) => {
    const world = join(folder, "world");
    const settings = {
      bind_address: "127.0.0.1",
      port: await freePort(),
      ipv6_server: false,
      server_announce: false,
      mg_name: "v7",
      fixed_map_seed: 1,
    };
    const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}\n`);
    writeFileSync(join(folder, "minetest.conf"), lines.join(""));
    cpSync(benchFile("minetest"), join(world, "worldmods/bench"), { recursive: true });
    writeFileSync(join(world, "world.mt"), "gameid = minetest\nbackend = sqlite3\n");
    writeFileSync(join(world, "task.json"), JSON.stringify(task));

    const args = ["--config", join(folder, "minetest.conf"), "--world", world, "--logfile", ""];
    const before = childrenCpuSeconds();
    const server = peerProgram("/usr/lib/minetest/minetestserver", "/usr/libexec/luanti/luantiserver");
    await run(server, args, { env: { HOME: folder } });
    const result = resultIn(readFileSync(join(world, "result.txt"), "utf8"));
    return { ...result, cpuSeconds: childrenCpuSeconds() - before - result.startupCpuSeconds };
  });
}
