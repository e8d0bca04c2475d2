/** Counts what the client fetches, and adds up the server's own timings. */
export class Traffic {
  requests = 0;
  bytes = 0;
  /** Milliseconds by the name of the stage, from Server-Timing. */
  readonly serverMs = new Map<string, number>();

  readonly fetch = async (url: string, init: RequestInit): Promise<Response> => {
    const response = await fetch(url, init);
    this.requests++;
    this.bytes += Number(response.headers.get("content-length"));
    for (const [, stage, ms] of response.headers.get("server-timing")?.matchAll(/([\w-]+);dur=([\d.]+)/g) ?? []) {
      this.serverMs.set(stage, (this.serverMs.get(stage) ?? 0) + Number(ms));
    }
    return response;
  };
}
