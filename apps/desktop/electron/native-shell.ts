// What the host asks of a native window.
import { writeFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { JuniorError } from "@junior-sealed/protocol";
import { app, type BrowserWindow, dialog, Notification, shell } from "electron";
import type { NotificationKind, Shell } from "../host/index.ts";
import { APP_NAME } from "./identity.ts";
import { isSafeLink } from "./security.ts";
import { bringForward } from "./window.ts";

/** The system keeps notifications, and shows them on the lock screen. So these are all the words they can hold. */
const NOTICES: Record<NotificationKind, string> = {
  reply: "A reply is ready.",
  approval: "Something waits for your approval.",
  failure: "A reply could not be finished.",
};

export function nativeShell(window: BrowserWindow): Required<Shell> {
  let shown: Notification | undefined;
  return {
    async chooseFolder() {
      const { canceled, filePaths } = await dialog.showOpenDialog(window, {
        title: "Choose a folder of documents",
        properties: ["openDirectory", "createDirectory", "dontAddToRecent"],
      });
      return canceled ? undefined : filePaths[0];
    },

    async saveFile(suggestedName, bytes, locked) {
      const extension = extname(suggestedName).slice(1);
      const { canceled, filePath } = await dialog.showSaveDialog(window, {
        defaultPath: join(app.getPath("documents"), suggestedName),
        filters: [{ name: extension.toUpperCase(), extensions: [extension] }],
        properties: ["createDirectory", "showOverwriteConfirmation", "dontAddToRecent"],
      });
      if (canceled || !filePath || locked?.aborted) return false;
      await writeFile(filePath, bytes, { mode: 0o600 }).catch(() => {
        throw new JuniorError(
          "invalid_arguments",
          "The file could not be saved there. Close it if it is open, or choose another place.",
        );
      });
      return true;
    },

    async openLink(url) {
      if (!isSafeLink(url)) throw new JuniorError("invalid_arguments", "Only web and email links can be opened.");
      await shell.openExternal(new URL(url).href);
    },

    async openFile(path, how) {
      if (how === "reveal") return shell.showItemInFolder(path);
      // It resolves to the reason when it fails.
      if (await shell.openPath(path))
        throw new JuniorError("tool_failed", "No program on this computer opened it. Try Show in folder.");
    },

    notify(kind) {
      if (window.isDestroyed() || window.isFocused() || !Notification.isSupported()) return;
      shown?.close();
      // Kept, since one that is collected no longer answers a click.
      shown = new Notification({ title: APP_NAME, body: NOTICES[kind] });
      shown.on("click", () => bringForward(window)).show();
    },
  };
}
