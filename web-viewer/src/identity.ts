// Who the user is: a token, kept for this tab only, or else a made-up name under which their edits are logged.

const TOKEN_KEY = "voxeld.token";
const ACTOR_KEY = "voxeld.actor";

/** In a sandboxed frame there is no storage, and touching it throws. */
function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

export function saveToken(token: string): void {
  storage()?.setItem(TOKEN_KEY, token.trim().replace(/^bearer\s+/i, ""));
}

/** A link may bring one as `#token=…`. It is taken out of the address, so that it is not passed on. */
export function takeToken(): string | undefined {
  const fields = new URLSearchParams(location.hash.slice(1));
  const brought = fields.get("token");
  if (brought !== null) {
    saveToken(brought);
    fields.delete("token");
    history.replaceState(null, "", `#${fields}`);
  }
  const token = brought ?? storage()?.getItem(TOKEN_KEY) ?? "";
  // Anything but a JWT's characters could not even be sent in a header.
  return /^[\w.-]+$/.test(token) ? token : undefined;
}

export function guestName(): string {
  const name = storage()?.getItem(ACTOR_KEY) ?? `guest-${1000 + Math.floor(Math.random() * 9000)}`;
  storage()?.setItem(ACTOR_KEY, name);
  return name;
}
