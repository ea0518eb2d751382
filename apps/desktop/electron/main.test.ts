// The shell's own code with the real host and server, and a stand-in for Electron.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { scratchFolder } from "../../../test/support/environment.ts";
import { nativeShell } from "./native-shell.ts";
import { SCHEME, SWITCHES, WEB_PREFERENCES } from "./security.ts";
import { call, type Post, setUpAndRead } from "./test-support/first-use.ts";
import * as electron from "./test-support/stand-in.ts";
import { startUpdates } from "./updates.ts";

const autoUpdater = vi.hoisted(() => ({ once: vi.fn(), setFeedURL: vi.fn(), checkForUpdates: vi.fn() }));
vi.mock("electron", () => import("./test-support/stand-in.ts"));
vi.mock("electron-updater", () => ({ default: { autoUpdater } }));

const WAIT = { timeout: 60_000 };
const { app, dialog, isPrevented, windowSession } = electron;
const home = mkdtempSync(join(tmpdir(), "junior-test-"));
afterAll(() => rmSync(home, { recursive: true }));
vi.stubEnv("JUNIOR_HOME", home);
vi.stubEnv("JUNIOR_PASSPHRASE", "harbour lantern quarry");

await import("./main.ts");
const beforeReady = {
  schemes: electron.protocol.registerSchemesAsPrivileged.mock.calls.flat(2),
  sandboxed: app.enableSandbox.mock.calls.length,
  switches: app.commandLine.appendSwitch.mock.calls.flat(),
  paths: Object.fromEntries(app.setPath.mock.calls),
  windows: electron.windows.length,
};
electron.ready.resolve();
const window = await vi.waitUntil(() => electron.windows.find(({ show }) => show.mock.calls.length), WAIT);
// Vitest forgets calls between tests.
const handed = {
  partition: electron.session.fromPartition.mock.lastCall,
  url: window.loadURL.mock.lastCall?.[0],
  languages: windowSession.setSpellCheckerLanguages.mock.lastCall?.[0],
  serve: windowSession.protocol.handle.mock.lastCall?.[1],
  onRequest: windowSession.webRequest.onBeforeRequest.mock.lastCall?.[0],
  onCheck: windowSession.setPermissionCheckHandler.mock.lastCall?.[0],
  onPermission: windowSession.setPermissionRequestHandler.mock.lastCall?.[0],
  onDevice: windowSession.setDevicePermissionHandler.mock.lastCall?.[0],
  onOpen: window.webContents.setWindowOpenHandler.mock.lastCall?.[0],
  menu: electron.Menu.setApplicationMenu.mock.lastCall?.[0],
};

function send(path: string, body: string, initiatorOrigin = "junior://app"): Promise<Response> {
  const init = { method: "POST", body, headers: { "content-type": "application/json" } };
  return handed.serve(Object.assign(new Request(`junior://app${path}`, init), { initiatorOrigin }));
}
const post: Post = async (path, body) => (await send(path, body)).text();

const ELSEWHERE = [
  "https://example.com/",
  "file:///tmp/a",
  "junior://app.example.com/",
  "junior://app@other/",
  "ws://a/",
];

test("the scheme, the sandbox and the switches are set before Electron is ready, and the window gets the settings", () => {
  const folder = join(home, "window");
  const paths = { userData: folder, sessionData: folder };
  expect(beforeReady).toEqual({ schemes: [SCHEME], sandboxed: 1, switches: SWITCHES, paths, windows: 0 });
  expect(window.options.webPreferences).toEqual(WEB_PREFERENCES);
  expect(handed).toMatchObject({
    partition: [WEB_PREFERENCES.partition, { cache: false }],
    url: "junior://app/",
    languages: [],
  });
  expect(JSON.stringify(handed.menu)).not.toMatch(/devtools|viewMenu|services/i);
});

test("the window can request and go to the app alone, and only the app's own page is answered", async () => {
  for (const url of ["junior://app/assets/index.js", ...ELSEWHERE]) {
    const [decide, foreign] = [vi.fn(), ELSEWHERE.includes(url)];
    handed.onRequest({ url }, decide);
    expect(decide, url).toHaveBeenCalledExactlyOnceWith({ cancel: foreign });
    for (const event of ["will-frame-navigate", "will-redirect"])
      expect(isPrevented(window.webContents, event, { url }), url).toBe(foreign);
  }
  expect(handed.onOpen({ url: "junior://app/" })).toEqual({ action: "deny" });
  expect(isPrevented(window.webContents, "will-attach-webview")).toBe(true);
  expect(isPrevented(windowSession, "will-download")).toBe(true);
  expect(isPrevented(window, "page-title-updated")).toBe(true);
  for (const origin of ["null", "https://example.com"])
    expect((await send("/api/touch", "{}", origin)).status).toBe(403);
  expect((await send("/api/touch", "{}")).status).toBe(200);
});

test("every permission is denied, but for the app's own Copy buttons", () => {
  const answers = (permission: string, requestingUrl = "junior://app/"): boolean[] => {
    const decide = vi.fn();
    handed.onPermission(null, permission, decide, { requestingUrl });
    return [handed.onCheck(null, permission, requestingUrl), decide.mock.lastCall?.[0]];
  };
  for (const permission of ["media", "clipboard-read", "notifications", "openExternal", "fileSystem", "unknown"])
    expect(answers(permission), permission).toEqual([false, false]);
  expect(answers("clipboard-sanitized-write")).toEqual([true, true]);
  expect(answers("clipboard-sanitized-write", "https://example.com/")).toEqual([false, false]);
  expect(handed.onDevice({})).toBe(false);
});

test("dialogs, links and notifications do what the user chose and no more", async () => {
  const native = nativeShell(window as never);
  const filePath = join(scratchFolder(), "copy.md");
  dialog.showOpenDialog.mockResolvedValueOnce({ canceled: true, filePaths: [] });
  expect(await native.chooseFolder()).toBeUndefined();
  dialog.showSaveDialog.mockResolvedValueOnce({ canceled: true, filePath }).mockResolvedValueOnce({ filePath });
  expect(await native.saveFile("a.md", Buffer.from("first"))).toBe(false);
  expect(await native.saveFile("a.md", Buffer.from("second"))).toBe(true);
  dialog.showSaveDialog.mockResolvedValueOnce({ filePath });
  expect(await native.saveFile("a.md", Buffer.from("after a lock"), AbortSignal.abort())).toBe(false);
  expect(readFileSync(filePath, "utf8")).toBe("second");
  dialog.showSaveDialog.mockResolvedValueOnce({ filePath: join(filePath, "inside") });
  await expect(native.saveFile("a.md", Buffer.from("third"))).rejects.toThrow("could not be saved");

  for (const url of ["file:///tmp/a", "ms-word:ofe", "javascript:1", "example.com"])
    await expect(native.openLink(url)).rejects.toThrow("Only web and email links");
  await native.openLink("https://example.com/terms");
  expect(electron.shell.openExternal).toHaveBeenCalledExactlyOnceWith("https://example.com/terms");

  await native.openFile(filePath, "reveal");
  expect(electron.shell.showItemInFolder).toHaveBeenCalledExactlyOnceWith(filePath);
  electron.shell.openPath.mockResolvedValueOnce("").mockResolvedValueOnce("No application");
  await native.openFile(filePath, "open");
  await expect(native.openFile(filePath, "open")).rejects.toThrow("No program");

  window.isFocused.mockReturnValueOnce(true);
  native.notify("reply");
  native.notify("approval");
  expect(electron.notifications).toEqual([{ title: "Junior Sealed", body: "Something waits for your approval." }]);
  app.emit("second-instance");
  expect(window.show).toHaveBeenCalled();
});

test("updates are looked for only in a build that was given an address, and only while IT allows them", async () => {
  const resourcesPath = scratchFolder();
  Object.assign(process, { resourcesPath });
  app.isPackaged = true;
  await startUpdates({ updateUrl: "https://mirror.example.com/" });
  writeFileSync(join(resourcesPath, "app-update.yml"), "provider: generic\n");
  await startUpdates({ updates: false });
  expect(autoUpdater.checkForUpdates).not.toHaveBeenCalled();
  autoUpdater.checkForUpdates.mockRejectedValueOnce(new Error("offline"));
  await startUpdates({ updateUrl: "https://mirror.example.com/" });
  expect(autoUpdater.checkForUpdates).toHaveBeenCalledOnce();
  expect(autoUpdater.setFeedURL).toHaveBeenCalledWith(expect.objectContaining({ url: "https://mirror.example.com/" }));
});

test("requests take the system's proxy, and Chromium sends those for which it wants the user's sign-in", async (context) => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  const proxy = createServer().on("connect", (_request, socket) => socket.end("HTTP/1.1 407 Sign in\r\n\r\n"));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => void proxy.close());
  electron.networkSession.resolveProxy.mockResolvedValue(`PROXY 127.0.0.1:${proxy.address().port}`);
  electron.networkSession.fetch.mockResolvedValue(new Response("signed in"));
  expect(await (await fetch(new URL("https://junior.firm.test/v1"))).text()).toBe("signed in");
  expect(electron.networkSession.fetch).toHaveBeenCalledWith(
    "https://junior.firm.test/v1",
    expect.objectContaining({ cache: "no-store" }),
  );
  expect(electron.session.fromPartition.mock.lastCall).toEqual([
    expect.not.stringMatching(/^persist:/),
    { cache: false },
  ]);
});

test("the app works through its scheme, locks with the screen and on sleep, and closes its server before it quits", async () => {
  await setUpAndRead(post, scratchFolder());
  for (const event of ["lock-screen", "suspend"]) {
    electron.powerMonitor.emit(event);
    await expect(call(post, "list")).rejects.toThrow("vault_locked");
    await call(post, "unlock", { passphrase: "harbour lantern quarry" });
    expect(await call(post, "list")).toHaveLength(1);
  }
  expect(isPrevented(app, "will-quit")).toBe(true);
  expect(app.quit).not.toHaveBeenCalled();
  await vi.waitUntil(() => app.quit.mock.calls.length, WAIT);
  await expect(call(post, "list")).rejects.toThrow("vault_locked");
  expect(isPrevented(app, "will-quit")).toBe(false);
  expect(dialog.showErrorBox).not.toHaveBeenCalled();
});

test("a second copy of the app quits without a window", async () => {
  vi.resetModules();
  vi.doMock("electron", () => electron);
  app.requestSingleInstanceLock.mockReturnValueOnce(false);
  await import("./main.ts");
  expect([app.quit.mock.calls.length, electron.windows.length]).toEqual([1, 1]);
});
