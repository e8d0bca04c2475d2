// Containers through a Docker engine. buildah.mjs has the same functions.
import { background, output, showing } from "./programs.mjs";

const NAME = `voxeld-test-${process.pid}`;
const docker = (...args) => output("docker", ...args);

/** Gives the image's configuration. */
export function build(context) {
  showing("docker", "build", "--tag", NAME, context);
  return JSON.parse(docker("image", "inspect", NAME))[0].Config;
}

/** A new container on the one volume. `settings` are like "NAME=value". */
export async function start(settings) {
  const options = ["--rm", "--name", NAME, "--volume", `${NAME}:/data`, "--publish", "127.0.0.1::8080"];
  const { serving, ended } = background("docker", "run", ...options, ...settings.map((pair) => `--env=${pair}`), NAME);
  await serving;
  return {
    exec: (...command) => docker("exec", NAME, ...command),
    curl: (path, ...args) => output("curl", ...args, `http://${docker("port", NAME, "8080")}${path}`),
    /** Sends SIGTERM, and gives the exit code. */
    stop() {
      docker("stop", NAME);
      return ended;
    },
  };
}

/** Runs a script on the base image, with `folder` at /mnt. */
export function runOnBareDebian(folder, script) {
  return docker("run", "--rm", "--volume", `${folder}:/mnt:ro`, "debian:bookworm-slim", "sh", "-ec", script);
}

export function cleanUp() {
  output("sh", "-c", `docker rm -f ${NAME}; docker volume rm ${NAME}; docker rmi ${NAME}; true`);
}
