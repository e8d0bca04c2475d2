// Who the user is and what they may do, with the way to enter a token and to sign out.

import type { Client } from "@voxeld/client";
import { type Claims, findScope, type Identity, parseToken, type Scope, saveToken } from "../identity.ts";
import { byId, onSubmit, setText } from "./dom.ts";
import { describe } from "./messages.ts";
import { onOpen } from "./panels.ts";

export const NOT_A_TOKEN = "That is not a token. A token is one long word with two dots in it, and starts with “ey”.";

const RIGHTS: Record<Scope, string> = {
  none: "You may not see any world.",
  read: "You may look, but not build.",
  write: "You may look and build, but not import files or manage worlds.",
  admin: "You may look, build, import files and manage worlds.",
};

export function mountAccount(client: Client, identity: Identity): void {
  const { name, claims } = identity;
  setText(byId("account-name"), name);
  setText(byId("account-title"), claims ? `Signed in as ${name}` : `You are ${name}`);
  byId("sign-out").hidden = !claims;

  function useToken(token: string | undefined): void {
    saveToken(token);
    location.reload();
  }

  onOpen("account", async () => {
    const rights = await findScope(client, identity).then(
      (scope) => (claims && scope === "none" ? "The server refuses this token." : RIGHTS[scope]),
      describe,
    );
    setText(byId("account-rights"), [rights, ...(claims ? limitsOf(claims) : [])].join(" "));
  });
  onSubmit(byId("token-form", HTMLFormElement), () => {
    const pasted = parseToken(byId("token", HTMLInputElement).value);
    if (pasted) useToken(pasted.token);
    else setText(byId("token-problem"), NOT_A_TOKEN);
  });
  byId("sign-out").addEventListener("click", () => useToken(undefined));
}

function limitsOf({ worlds, region, exp }: Claims): string[] {
  const end = new Date(1000 * exp);
  return [
    Array.isArray(worlds) && `Only in ${worlds.map((world) => `“${world}”`).join(", ")}.`,
    region && `Edits must lie between ${region.min} and ${region.max}.`,
    `The token ${end.getTime() > Date.now() ? "ends" : "ended"} on ${end.toLocaleString()}.`,
  ].filter((limit) => typeof limit === "string");
}
