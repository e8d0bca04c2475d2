// A WebSocket that comes back by itself. It knows how messages are framed, and nothing of subscriptions.
import { decodeLz4Frame } from "./codec/lz4.js";
import { asError, isTransient, VoxeldError } from "./errors.js";
import { backoffMs } from "./retry.js";
import { parseJson, type Socket, type Transport } from "./transport.js";
import type { ServerMessage } from "./types.js";

export interface ConnectionEvents {
  opened(): void;
  received(message: ServerMessage): void;
  /** A socket, or a try at one, has ended, and another try will follow. */
  lost(): void;
  /** Trying again would not help. */
  refused(error: Error): void;
}

const PING = JSON.stringify({ type: "ping" });

function decodeMessage(data: unknown): ServerMessage {
  return parseJson(typeof data === "string" ? data : decodeLz4Frame(new Uint8Array(data as ArrayBuffer)));
}

export class Connection {
  /** Replaces the client's token for later sockets. */
  token: string | undefined;
  readonly #transport: Transport;
  readonly #worldPath: string;
  readonly #events: ConnectionEvents;
  readonly #watchdog: ReturnType<typeof setInterval>;
  readonly #closing = new AbortController();
  #socket: Socket | undefined;
  #open = false;
  #failures = 0;
  #silentBeats = 0;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(transport: Transport, worldPath: string, heartbeatMs: number, events: ConnectionEvents) {
    this.#transport = transport;
    this.#worldPath = worldPath;
    this.#events = events;
    this.#watchdog = setInterval(() => this.#beat(), heartbeatMs);
    void this.#connect();
  }

  /** Does nothing between sockets: whoever sends must send again when told `opened`. */
  send(text: string): void {
    if (this.#open) this.#socket?.send(text);
  }

  /** Gives up on this socket and starts on the next. */
  drop(): void {
    if (!this.#socket) return;
    if (!this.#open) void this.#diagnose();
    this.#release();
    this.#retry = setTimeout(() => void this.#connect(), backoffMs(this.#failures++));
    this.#events.lost();
  }

  close(): void {
    this.#closing.abort();
    clearInterval(this.#watchdog);
    clearTimeout(this.#retry);
    this.#release();
  }

  async #connect(): Promise<void> {
    let socket: Socket;
    try {
      socket = await this.#transport.openSocket(`${this.#worldPath}/live`, this.token);
    } catch (error) {
      if (!this.#closing.signal.aborted) this.#events.refused(asError(error));
      return;
    }
    this.#socket = socket;
    this.#silentBeats = 0;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      if (socket !== this.#socket) return;
      this.#open = true;
      this.#events.opened();
    });
    socket.addEventListener("message", ({ data }) => socket === this.#socket && this.#receive(data));
    socket.addEventListener("close", () => socket === this.#socket && this.drop());
    socket.addEventListener("error", () => socket === this.#socket && this.drop());
    if (this.#closing.signal.aborted) this.#release();
  }

  #receive(data: unknown): void {
    let message: ServerMessage;
    try {
      message = decodeMessage(data);
    } catch (error) {
      this.#events.refused(asError(error));
      return;
    }
    this.#silentBeats = 0;
    if (message.type !== "error") this.#failures = 0;
    this.#events.received(message);
  }

  /** A cut cable closes nothing, so a quiet socket is asked for a sign of life. */
  #beat(): void {
    this.#silentBeats++;
    if (this.#silentBeats === 2) this.send(PING);
    if (this.#silentBeats > 2) this.drop();
  }

  /** Browsers hide why a handshake failed. A plain request for the world shows if it is gone or forbidden. */
  async #diagnose(): Promise<void> {
    const { signal } = this.#closing;
    try {
      await this.#transport.send(this.#worldPath, { token: this.token, retries: 0, signal });
    } catch (error) {
      const lasting = error instanceof VoxeldError && error.status < 500 && !isTransient(error);
      if (lasting && !signal.aborted) this.#events.refused(error);
    }
  }

  #release(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#open = false;
    // The `ws` package would wait half a minute for a dead peer's goodbye.
    if (socket?.terminate) socket.terminate();
    else socket?.close();
  }
}
