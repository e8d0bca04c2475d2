// Who the user is: the holder of a token, which is kept for this tab only, or else a guest with a made-up name.

import { type Box, Client, VoxeldError } from "@voxeld/client";
import { tabStorage } from "./tab_storage.ts";

export type Scope = "none" | "read" | "write" | "admin";

/** What a token says of itself. Only the server can tell whether it is true. */
export interface Claims {
  sub: string;
  scope: Scope;
  exp: number;
  worlds?: string[];
  region?: Box;
}

export interface Identity {
  /** Under which edits are logged. */
  name: string;
  token?: string;
  claims?: Claims;
}

const storedToken = tabStorage("token");
const storedGuest = tabStorage("actor");

/** Finds the token among whatever was copied with it: quotes, "Bearer", the name of a variable, broken lines. */
export function parseToken(text: string): Required<Identity> | undefined {
  const [token, payload] = text.replace(/\s/g, "").match(/ey[\w-]+\.([\w-]+)\.[\w-]+/) ?? [];
  if (!token) return undefined;
  try {
    const bytes = Uint8Array.from(atob(payload.replace(/-/g, "+").replace(/_/g, "/")), (byte) => byte.charCodeAt(0));
    const claims: Claims = JSON.parse(new TextDecoder().decode(bytes));
    return { name: String(claims.sub), token, claims };
  } catch {
    return undefined;
  }
}

/** Undefined signs out. It takes effect when the page is loaded again. */
export const saveToken = storedToken.write;

/** A link may bring a token as `#token=…`. It is taken out of the address, so that it is not passed on. */
export function takeIdentity(onBrokenToken: () => void): Identity {
  const fields = new URLSearchParams(location.hash.slice(1));
  const brought = parseToken(fields.get("token") ?? "");
  if (fields.has("token")) {
    if (brought || !fields.get("token")) saveToken(brought?.token);
    else onBrokenToken();
    fields.delete("token");
    history.replaceState(null, "", `#${fields}`);
  }
  return brought ?? parseToken(storedToken.read() ?? "") ?? { name: guestName() };
}

function guestName(): string {
  const name = storedGuest.read() ?? `guest-${1000 + Math.floor(Math.random() * 9000)}`;
  storedGuest.write(name);
  return name;
}

/** What the server lets this user do. Only a server that needs no tokens tells a stranger about its replication. */
export async function findScope(client: Client, { claims }: Identity): Promise<Scope> {
  if (await isAdmitted(new Client(client.baseUrl).replication())) return "admin";
  return (await isAdmitted(client.listWorlds({ limit: 1 }))) ? (claims?.scope ?? "read") : "none";
}

async function isAdmitted(request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    if (error instanceof VoxeldError && error.code === "unauthorized") return false;
    throw error;
  }
}
