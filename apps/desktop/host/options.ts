import type { DeviceOptions } from "@junior-sealed/agent";

/** All that a notification may say. It never holds content. */
export type NotificationKind = "reply" | "approval" | "failure";

/** What a native window offers. The UI has a way of its own for each that is missing. */
export interface Shell {
  /** Undefined when the user cancels. */
  chooseFolder?(): Promise<string | undefined>;
  /** False when the user cancels, or the app locks while the dialog is open. */
  saveFile?(suggestedName: string, bytes: Uint8Array, locked?: AbortSignal): Promise<boolean>;
  /** Called only on the user's click, after the address was shown, and only for http, https and mailto. */
  openLink?(url: string): Promise<void>;
  /** Opens a document in its own program, or shows it in its folder. Called only on the user's click. */
  openFile?(path: string, how: "open" | "reveal"): Promise<void>;
  /** Called whenever a Turn ends or parks. The shell decides whether the user is looking. */
  notify?(kind: NotificationKind): void;
}

export interface DesktopOptions extends Pick<DeviceOptions, "home" | "env" | "embedded"> {
  shell?: Shell;
  /** From IT. With a server's address, the app sets itself up on no other. */
  managed?: { serverUrl?: string };
  /** What `buildUi` wrote. Default: `../ui` from the bundled host. */
  uiFolder?: string;
}
