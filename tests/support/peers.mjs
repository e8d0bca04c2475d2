// Other people's programs, which tests and benchmarks run beside the daemon.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./daemon.mjs";

/** A file of a Debian package: as unpack.sh left it, or else as installed. Debian's versions may differ in its path. */
export function peerProgram(...paths) {
  const found = [...paths.map((path) => join(projectRoot, "build/peers", path)), ...paths].find((candidate) =>
    existsSync(candidate),
  );
  if (!found) throw new Error(`There is no ${paths[0]}. On Debian, \`make test\` or \`make bench\` fetches it.`);
  return found;
}
