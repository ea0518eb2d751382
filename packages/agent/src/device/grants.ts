// Folder Grants. One exists only here, in its device's vault, so no event from anywhere can open a folder.
import { basename } from "node:path";
import { randomId, type Vault } from "@junior-sealed/client-vault";
import { checkFolder, createToolbox, type Sandbox, type Toolbox } from "@junior-sealed/local-tools";
import { idSchema, JuniorError, type Mode, modeSchema, type Policy } from "@junior-sealed/protocol";
import type { Settings } from "@junior-sealed/replay";
import { z } from "zod";
import { serverHomeFrom } from "../environment.ts";
import type { ThisDevice } from "./device.ts";

const CACHE_BYTES = 512 * 1024 * 1024;

const grantSchema = z.object({ id: idSchema, root: z.string(), mode: modeSchema });
export type Grant = z.infer<typeof grantSchema>;

export const cappedMode = (mode: Mode, policy: Policy): Mode =>
  policy.highestMode === "read-only" ? "read-only" : mode;

/** Checks a folder that the user chose. Every choice gets a new id, which voids approvals given under the old. */
export async function newGrant({ account, env }: ThisDevice, folder: string, mode: Mode): Promise<Grant> {
  if (cappedMode(mode, account.view.state.policy) !== mode) {
    throw new JuniorError(
      "policy_forbids",
      "Your organisation's policy allows read-only folders only. Use read-only mode.",
    );
  }
  if (env.JUNIOR_SERVER_HOME) await checkFolder(folder, { home: serverHomeFrom(env) });
  return { id: randomId(), root: await checkFolder(folder, { home: account.vault.home }), mode };
}

/** What the Conversation's settings say of a grant. */
export function grantNotice({ id, root, mode }: Grant, deviceId: string): Settings["grant"] {
  return { id, deviceId, folderName: basename(root), mode };
}

export async function readGrant(vault: Vault, conversationId: string): Promise<Grant | undefined> {
  const bytes = await vault.store("grants").get(conversationId);
  return bytes && grantSchema.parse(JSON.parse(Buffer.from(bytes).toString()));
}

export async function saveGrant(vault: Vault, conversationId: string, grant: Grant): Promise<void> {
  const old = await readGrant(vault, conversationId);
  if (old && old.root !== grant.root) await vault.store("cache", { owner: old.root }).clear();
  await vault.store("grants").put(conversationId, Buffer.from(JSON.stringify(grant)));
}

/** Drops all that the device keeps for a Conversation and can rebuild from its folder. It goes at expiry, with no Receipt. */
export async function dropCaches(vault: Vault, conversationId: string): Promise<void> {
  const grant = await readGrant(vault, conversationId);
  if (grant) await vault.store("cache", { owner: grant.root }).clear();
}

/** Drops a Conversation's grant with its folder's cached text and its undo copies. */
export async function dropGrant(vault: Vault, conversationId: string): Promise<void> {
  await dropCaches(vault, conversationId);
  await vault.store("undo", { owner: conversationId }).clear();
  await vault.store("grants").delete(conversationId);
}

/** The path may have moved, or become a link to somewhere else, since it was granted. */
export async function confirmGrant(vault: Vault, { root }: Grant): Promise<void> {
  if ((await checkFolder(root, { home: vault.home }).catch(() => undefined)) === root) return;
  throw new JuniorError(
    "folder_not_found",
    `This Conversation's folder is no longer at ${root}.`,
    "choose-moved-folder",
  );
}

export interface ToolSetting {
  conversationId: string;
  mode: Mode;
  author: string;
  library?: string;
  sandbox?: () => Promise<Sandbox>;
}

export function toolboxFor(vault: Vault, { root }: Grant, { conversationId, ...setting }: ToolSetting): Toolbox {
  const cache = vault.store("cache", { owner: root, maxBytes: CACHE_BYTES });
  return createToolbox({ ...setting, root, cache, undo: vault.store("undo", { owner: conversationId }) });
}
