import type { Conflict, ErrorCode, Problem } from "./types.js";

/** The daemon refused a request. A refused write has changed nothing. */
export class VoxeldError extends Error {
  override readonly name = "VoxeldError";
  readonly status: number;
  readonly code: ErrorCode;
  readonly detail: string;
  /** What was there instead, when `code` is `expectation_failed`; the voxel and its zone, when a write is `forbidden`. */
  readonly conflict: Conflict | undefined;
  /** How many voxels are in conflict, and the first of them, when `code` is `merge_conflict`. */
  readonly conflicts: Problem["conflicts"];
  readonly conflicting: Problem["conflicting"];

  constructor(problem: Omit<Problem, "title">) {
    super(problem.detail);
    this.status = problem.status;
    this.code = problem.code;
    this.detail = problem.detail;
    this.conflict = problem.conflict;
    this.conflicts = problem.conflicts;
    this.conflicting = problem.conflicting;
  }
}

/** No answer came from the daemon, so a write may or may not have been made. Its idempotency key settles that. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
}

/** A blob or message is cut off, damaged or of an unknown version. */
export class FormatError extends Error {
  override readonly name = "FormatError";
}

/** A follower that lost touch with its primary knows no more than a client that lost its connection. */
export function errorOf(problem: Omit<Problem, "title">): Error {
  return problem.code === "unconfirmed" ? new ConnectionError(problem.detail) : new VoxeldError(problem);
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  if (error instanceof VoxeldError) return error.status === 503 || error.code === "rate_limited";
  return error instanceof ConnectionError;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
