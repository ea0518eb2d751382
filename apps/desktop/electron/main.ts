// The Electron shell. Electron becomes ready only once this module has run, so nothing here may await that.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { homeFrom, problemOf, serverHomeFrom } from "@junior-sealed/agent";
import { openEmbeddedServer } from "@junior-sealed/server";
import { makePrivateFolder } from "@junior-sealed/system/files";
import { useNetwork } from "@junior-sealed/system/network";
import { app, dialog, Menu, powerMonitor } from "electron";
import { createDesktopHost } from "../host/index.ts";
import { confineApp, confineSession } from "./confine.ts";
import { APP_ID, APP_NAME } from "./identity.ts";
import { readManagedSettings } from "./managed-settings.ts";
import { applicationMenu } from "./menu.ts";
import { nativeShell } from "./native-shell.ts";
import { systemProxy } from "./system-proxy.ts";
import { startUpdates } from "./updates.ts";
import { bringForward, createWindow, showApp } from "./window.ts";

/** What has not reached the server by then is in the outbox, and is sent at the next start. */
const LONGEST_QUIT_MS = 10_000;

/** Electron's own dialog would show the error and its stack, and a library's error can quote a document. */
function fail(error: unknown): void {
  dialog.showErrorBox(`${APP_NAME} has to close`, problemOf(error).message);
  app.quit();
}

function beforeQuitting(close: () => Promise<void>): void {
  app.once("will-quit", async (event) => {
    event.preventDefault();
    await Promise.race([Promise.allSettled([close()]), sleep(LONGEST_QUIT_MS, undefined, { ref: false })]);
    // Electron ignores a quit that is asked for while it is still handling this event.
    setImmediate(() => app.quit());
  });
}

async function open(home: string, env: NodeJS.ProcessEnv): Promise<void> {
  const managed = readManagedSettings();
  useNetwork(env, systemProxy());
  confineSession((request) => host.fetch(request));
  const window = createWindow();
  const embedded = openEmbeddedServer({ home: serverHomeFrom(env), env });
  const host = createDesktopHost({ home, env, embedded, managed, shell: nativeShell(window) });
  beforeQuitting(() => host.close().finally(() => embedded.close()));

  const lock = (): void => void host.lock().catch(fail);
  powerMonitor.on("lock-screen", lock).on("suspend", lock).on("user-did-resign-active", lock);
  Menu.setApplicationMenu(Menu.buildFromTemplate(applicationMenu(process.platform, lock)));
  app.on("second-instance", () => bringForward(window));
  window.webContents.on("render-process-gone", (_event, { reason }) => {
    if (reason === "crashed" || reason === "oom") fail({ code: `window_${reason}` });
  });
  await showApp(window);
  await startUpdates(managed);
}

function start(env: NodeJS.ProcessEnv): void {
  const home = homeFrom(env);
  // The one-instance lock is kept in this folder, so there is one window for each vault.
  const chromiumFiles = join(home, "window");
  makePrivateFolder(chromiumFiles);
  app.setName(APP_NAME);
  app.setPath("userData", chromiumFiles);
  app.setPath("sessionData", chromiumFiles);
  if (!app.requestSingleInstanceLock()) {
    app.quit();
    return;
  }
  if (process.platform === "win32") app.setAppUserModelId(APP_ID);
  confineApp();
  // On macOS too: an app with no window would keep the vault open, out of sight.
  app.on("window-all-closed", () => app.quit());
  app
    .whenReady()
    .then(() => open(home, env))
    .catch(fail);
}

process.on("uncaughtException", fail).on("unhandledRejection", fail);
try {
  start(process.env);
} catch (error) {
  fail(error);
}
