// Containers with no engine and no registry; docker.mjs has the same functions. debootstrap makes the base image, and
// buildah builds on it. `buildah run` would share the host's processes and ports, so the image runs under unshare,
// where the daemon is process 1 on a network of its own.
import { chownSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { background, output, showing } from "./programs.mjs";

if (process.getuid() !== 0) throw new Error("Without a Docker engine, this test needs root: sudo make test-image");

const scratch = mkdtempSync(join(tmpdir(), "voxeld-image-"));
const [bareRoot, volume] = [join(scratch, "bare"), join(scratch, "volume")];
const STORAGE = ["--storage-driver", "vfs", "--root", join(scratch, "images"), "--runroot", join(scratch, "run")];
const buildah = (...args) => output("buildah", ...STORAGE, ...args);
let config;
let running;

/** The start of a command line that runs the rest in new namespaces, with `folder` at `place` under `root`. */
function isolated(root, folder, place) {
  const prepare = 'ip link set lo up; mount -t proc proc "$1/proc"; mount --bind "$2" "$1$3"; shift 3; exec "$@"';
  return ["unshare", "--net", "--pid", "--mount", "--fork", "sh", "-ec", prepare, "sh", root, folder, place];
}

export function build(context) {
  showing("debootstrap", "--variant=minbase", "bookworm", bareRoot);
  const base = buildah("from", "scratch");
  buildah("add", base, bareRoot, "/");
  buildah("config", "--env", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", base);
  buildah("commit", "--rm", base, "debian:bookworm-slim");
  const options = ["--isolation", "chroot", "--pull-never", "--format", "docker", "--tag", "voxeld"];
  showing("buildah", ...STORAGE, "bud", ...options, context);
  config = JSON.parse(buildah("inspect", "--type", "image", "voxeld")).Docker.config;
  return config;
}

export async function start(settings) {
  const imageRoot = buildah("mount", buildah("from", "--pull-never", "voxeld"));
  if (!existsSync(volume)) {
    // As in Docker, a new volume belongs to whoever owns its place in the image.
    const { uid, gid, mode } = statSync(join(imageRoot, "data"));
    mkdirSync(volume, { mode });
    chownSync(volume, uid, gid);
  }
  const inside = ["chroot", `--userspec=${config.User}`, imageRoot, "env", "-i", ...config.Env, ...settings];
  const command = [...isolated(imageRoot, volume, "/data"), ...inside, ...config.Entrypoint, ...config.Cmd];
  const { child, serving, ended } = background(...command);
  await serving;
  const pid = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").trim();
  running = Number(pid);
  ended.then(() => {
    running = undefined;
  });
  return {
    exec: (...command) => output("nsenter", "--target", pid, "--net", "--pid", "--mount", ...inside, ...command),
    curl: (path, ...args) =>
      output("nsenter", "--target", pid, "--net", "curl", ...args, `http://127.0.0.1:8080${path}`),
    stop() {
      process.kill(running, "SIGTERM");
      return ended;
    },
  };
}

export function runOnBareDebian(folder, script) {
  return output(...isolated(bareRoot, folder, "/mnt"), "chroot", bareRoot, "env", "-i", "sh", "-ec", script);
}

export function cleanUp() {
  if (running) process.kill(running, "SIGKILL");
  rmSync(scratch, { recursive: true, force: true });
}
