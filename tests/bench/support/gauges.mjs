// What a process has used so far, as Linux counts it.
import { readdirSync, readFileSync } from "node:fs";
import { sum } from "./measure.mjs";

export const procFile = (pid, name) => readFileSync(`/proc/${pid}/${name}`, "utf8");

/** Of the threads that it has now. */
export function processorMicroseconds(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return sum(threads.map((thread) => Number.parseInt(procFile(pid, `task/${thread}/schedstat`), 10))) / 1000;
}

/** Leaves out mapped files, and the kernel's memory for sockets. */
export function ownKilobytes(pid) {
  return Number(procFile(pid, "status").match(/^RssAnon:\s*(\d+)/m)[1]);
}
