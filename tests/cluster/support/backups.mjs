// Data directories made from a node's backup.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder, succeeds } from "../../operations/support/process.mjs";

export async function restoreFile(file, ...flags) {
  const dataDir = join(scratchFolder(), "data");
  await succeeds(["restore", file, "--data", dataDir, ...flags]);
  return dataDir;
}

/** The files in which a follower has kept its worlds of earlier epochs, oldest first. */
export function supersededFiles({ dataDir }) {
  return readdirSync(dataDir)
    .filter((name) => /^superseded-\d+-\d+\.mdb$/.test(name))
    .sort()
    .map((name) => join(dataDir, name));
}

/** Gives the name of a file that holds the backup. */
export async function saveBackup(node) {
  const file = join(scratchFolder(), "backup");
  writeFileSync(file, await node.api.get("/v1/backup"));
  return file;
}
