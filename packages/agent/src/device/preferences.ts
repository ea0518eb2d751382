import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import type { Vault } from "@junior-sealed/client-vault";
import { z } from "zod";

export const savedModelSchema = z.object({
  name: z.string(),
  url: z.string().optional(),
  key: z.string().optional(),
  contextWindow: z.int().optional(),
});

const preferencesSchema = z.object({
  /** The name on tracked changes. */
  author: z.string().optional(),
  /** A direct model. Without one, a team's device uses the relay. */
  model: savedModelSchema.optional(),
  /** The real path of the library folder. */
  library: z.string().optional(),
  /** Set when the earlier choice of model was lost with its vault. The relay is not used until the user has chosen it. */
  modelUnchosen: z.boolean().optional(),
  /** The desktop locks after this long without use; 0 for never. */
  idleLockMinutes: z.int().nonnegative().optional(),
});

/** What the user has set in the app. It is kept in the vault, and the environment overrides it. */
export type Preferences = z.infer<typeof preferencesSchema>;

export async function readPreferences(vault: Vault): Promise<Preferences> {
  const bytes = await vault.store("preferences").get("preferences");
  return bytes ? preferencesSchema.parse(JSON.parse(Buffer.from(bytes).toString())) : {};
}

/** Whether anything was ever set in the vault at `folder`. It does not need the vault's key. */
export const hasPreferences = (folder: string): boolean => existsSync(join(folder, "preferences"));

/** A field given as undefined is removed. */
export function changePreferences(vault: Vault, change: Preferences): Promise<void> {
  return vault.exclusive("preferences", async () => {
    const changed = preferencesSchema.parse({ ...(await readPreferences(vault)), ...change });
    await vault.store("preferences").put("preferences", Buffer.from(JSON.stringify(changed)));
  });
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name.
    return "Junior Sealed";
  }
}

export function authorName(env: NodeJS.ProcessEnv, { author }: Preferences): string {
  return env.JUNIOR_AUTHOR?.trim() || author?.trim() || systemUser();
}
