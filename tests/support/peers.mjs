// Other people's programs, which tests and benchmarks run beside the daemon.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./daemon.mjs";

/** A file of a Debian package: as unpack.sh left it, or else as installed. */
export function peerProgram(path) {
  const found = [join(projectRoot, "build/peers", path), path].find((candidate) => existsSync(candidate));
  if (!found) throw new Error(`There is no ${path}. On Debian, \`make test\` or \`make bench\` fetches it.`);
  return found;
}
