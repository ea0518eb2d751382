import { installedPrograms, type Toolbox } from "@junior-sealed/local-tools";
import type { Mode } from "@junior-sealed/protocol";
import type { ThisDevice } from "../device/device.ts";
import { cappedMode, confirmGrant, readGrant, toolboxFor } from "../device/grants.ts";
import { authorName, readPreferences } from "../device/preferences.ts";

export interface OpenFolder {
  grantId: string;
  mode: Mode;
  toolbox: Toolbox;
}

/** A Conversation's tools on this device. They are kept, with the text they hold, until the grant or policy changes. */
export class AttachedFolder {
  readonly #device: ThisDevice;
  readonly #conversationId: string;
  #open: { key: string; folder: OpenFolder } | undefined;

  constructor(device: ThisDevice, conversationId: string) {
    this.#device = device;
    this.#conversationId = conversationId;
  }

  /** Undefined when this device has no grant for the Conversation. Rejects when the folder has moved. */
  async open(): Promise<OpenFolder | undefined> {
    const { account, env, sandbox } = this.#device;
    const conversationId = this.#conversationId;
    const grant = await readGrant(account.vault, conversationId);
    if (!grant) return undefined;
    await confirmGrant(account.vault, grant);
    const { policy } = account.view.state;
    const mode = cappedMode(grant.mode, policy);
    const author = authorName(env, await readPreferences(account.vault));
    const key = JSON.stringify([grant.id, mode, author, policy.allowBash]);
    if (this.#open?.key !== key) {
      this.close();
      const toolbox = toolboxFor(account.vault, grant, {
        conversationId,
        mode,
        author,
        ...(policy.allowBash && { sandbox, programs: installedPrograms(env) }),
      });
      this.#open = { key, folder: { grantId: grant.id, mode, toolbox } };
    }
    return this.#open.folder;
  }

  close(): void {
    this.#open?.folder.toolbox.close();
    this.#open = undefined;
  }
}
