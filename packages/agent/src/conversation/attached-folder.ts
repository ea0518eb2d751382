import { createToolbox, installedPrograms, NO_STORE, type Toolbox } from "@junior-sealed/local-tools";
import type { Mode } from "@junior-sealed/protocol";
import { cappedMode, confirmGrant, readGrant, toolboxFor } from "../device/grants.ts";
import { authorName, readPreferences } from "../device/preferences.ts";
import type { ThisDevice } from "../device/this-device.ts";
import { locateLibrary } from "../library/library.ts";

const NO_GRANT = "0".repeat(32);

export interface OpenFolder {
  grantId: string;
  /** Absent, like `root`, when the tools have the library alone. */
  mode?: Mode;
  root?: string;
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
    const { root: library } = await locateLibrary(this.#device, grant.root);
    const key = JSON.stringify([grant.id, mode, author, policy.allowBash, library]);
    if (this.#open?.key !== key) {
      this.close();
      const toolbox = toolboxFor(account.vault, grant, {
        conversationId,
        mode,
        author,
        library,
        ...(policy.allowBash && { sandbox, programs: installedPrograms(env) }),
      });
      this.#open = { key, folder: { grantId: grant.id, mode, root: grant.root, toolbox } };
    }
    return this.#open.folder;
  }

  /** For a Conversation with no folder: tools that read the library and nothing else. Undefined when there is none. */
  async openLibrary(): Promise<OpenFolder | undefined> {
    const { root } = await locateLibrary(this.#device);
    if (root === undefined) return undefined;
    if (this.#open?.key !== root) {
      this.close();
      const toolbox = createToolbox({
        root,
        library: root,
        mode: "read-only",
        author: "",
        cache: NO_STORE,
        undo: NO_STORE,
      });
      this.#open = { key: root, folder: { grantId: NO_GRANT, toolbox } };
    }
    return this.#open.folder;
  }

  close(): void {
    this.#open?.folder.toolbox.close();
    this.#open = undefined;
  }
}
