// A Folder Grant is kept only in its device's vault, so no event from the server or another device can open a folder.
import { basename } from "node:path";
import { randomId, type Vault } from "@junior-sealed/client-vault";
import { checkFolder, createToolbox, type Sandbox, type Toolbox } from "@junior-sealed/local-tools";
import { idSchema, JuniorError, type Mode, modeSchema, type Policy } from "@junior-sealed/protocol";
import type { Settings } from "@junior-sealed/replay";
import { z } from "zod";
import { serverHomeFrom } from "../environment.ts";
import type { ThisDevice } from "./this-device.ts";

const CACHE_BYTES = 512 * 1024 * 1024;

const grantSchema = z.object({ id: idSchema, root: z.string(), mode: modeSchema });
export type Grant = z.infer<typeof grantSchema>;

export const cappedMode = (mode: Mode, policy: Policy): Mode =>
  policy.highestMode === "read-only" ? "read-only" : mode;

/** The real path of a folder that the user chose. Rejects one that overlaps the vault's or the server's own files. */
export async function checkChosenFolder({ account, env }: ThisDevice, folder: string): Promise<string> {
  if (env.JUNIOR_SERVER_HOME) await checkFolder(folder, { home: serverHomeFrom(env) });
  return checkFolder(folder, { home: account.vault.home });
}

/** False when a folder has moved, or has become a link to somewhere else, since it was chosen. */
export async function isStillThere(vault: Vault, root: string): Promise<boolean> {
  return (await checkFolder(root, { home: vault.home }).catch(() => undefined)) === root;
}

/** Every choice of folder gets a new id, which cancels the approvals that were given under the old one. */
export async function newGrant(device: ThisDevice, folder: string, mode: Mode): Promise<Grant> {
  if (cappedMode(mode, device.account.view.state.policy) !== mode) {
    throw new JuniorError(
      "policy_forbids",
      "Your organisation's policy allows read-only folders only. Use read-only mode.",
    );
  }
  return { id: randomId(), root: await checkChosenFolder(device, folder), mode };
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

/** Drops the text cached from a Conversation's folder. It can be read again, so expiry drops it without a Receipt. */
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

export async function confirmGrant(vault: Vault, { root }: Grant): Promise<void> {
  if (await isStillThere(vault, root)) return;
  throw new JuniorError(
    "folder_not_found",
    `This Conversation's folder is no longer at ${root}.`,
    "choose-moved-folder",
  );
}

interface ToolSettings {
  conversationId: string;
  mode: Mode;
  author: string;
  library?: string;
  sandbox?: () => Promise<Sandbox>;
}

export function toolboxFor(vault: Vault, { root }: Grant, { conversationId, ...settings }: ToolSettings): Toolbox {
  const cache = vault.store("cache", { owner: root, maxBytes: CACHE_BYTES });
  return createToolbox({ ...settings, root, cache, undo: vault.store("undo", { owner: conversationId }) });
}
