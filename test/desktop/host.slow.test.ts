// The host as Electron mounts it: requests on a private scheme, with no port and no browser.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createDesktopHost, type DesktopHost, type DesktopOptions } from "@junior-sealed/desktop";
import { type EmbeddedServer, openEmbeddedServer } from "@junior-sealed/server";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import { type MockReply, type MockScript, startMockProvider } from "../support/mock-provider.ts";
import { waitFor } from "../support/product.ts";
import { rowAsked } from "../support/table-model.ts";
import { OURS, sampleModel } from "./test-support/sample-model.ts";

const PASSPHRASE = "harbour lantern quarry";

// biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever the host sent
type Json = any;

interface Desktop extends DesktopHost {
  /** The last line: a result or a problem. */
  call(name: string, input?: unknown): Promise<Json>;
  /** Every update so far, merged. It grows while the procedure runs. */
  watch(name: string, input?: unknown): Json;
  samples(): Promise<string>;
}

let embedded: EmbeddedServer;
const serverHome = mkdtempSync(join(tmpdir(), "junior-test-"));

beforeAll(() => {
  const policy = join(serverHome, "policy.json");
  writeFileSync(policy, JSON.stringify({ allowExport: false }));
  embedded = openEmbeddedServer({ home: serverHome, env: { JUNIOR_POLICY: policy } });
});

afterAll(async () => {
  await embedded.close();
  rmSync(serverHome, { recursive: true, force: true });
});

function desktop({ env, home = scratchFolder(), ...options }: Partial<DesktopOptions> = {}): Desktop {
  const host = createDesktopHost({
    home,
    embedded,
    env: { HOME: scratchFolder(), JUNIOR_PASSPHRASE: PASSPHRASE, ...env },
    ...options,
  });
  onTestFinished(host.close);
  async function read(name: string, input: unknown, onLine: (line: Json) => void): Promise<void> {
    const headers = { "content-type": "application/json" };
    const { body } = await host.fetch(
      new Request(`junior://app/api/${name}`, { method: "POST", headers, body: JSON.stringify(input) }),
    );
    // The host writes one whole line at a time.
    for await (const line of body ?? []) onLine(JSON.parse(Buffer.from(line).toString()));
  }
  async function call(name: string, input: unknown = {}): Promise<Json> {
    const lines: Json[] = [];
    await read(name, input, (line) => lines.push(line));
    return lines.at(-1);
  }
  function watch(name: string, input: unknown = {}): Json {
    const seen = {};
    void read(name, input, ({ update, problem }) => Object.assign(seen, update, problem && { problem }));
    return seen;
  }
  const samples = async (): Promise<string> =>
    (await call("start", { folder: (await call("writeSamples")).result.path })).result.id;
  return { ...host, call, watch, samples };
}

async function ready(script: MockScript, options: Partial<DesktopOptions> = {}): Promise<Desktop> {
  const provider = await startMockProvider(script);
  onTestFinished(provider.close);
  const app = desktop({ ...options, env: provider.env });
  expect(await app.call("setUp", { way: "alone" })).toEqual({ result: null });
  return app;
}

test("a passphrase in the environment unlocks at the start, but never after a lock", async () => {
  const home = scratchFolder();
  await (await ready(() => "OK", { home })).close();
  const app = desktop({ home });
  const session = app.watch("watchSession");
  const conversation = app.watch("watch", { id: await app.samples() });
  await waitFor(() => conversation.overview);
  expect(session.stage).toEqual({ name: "ready", firstRun: false });

  await app.lock();
  await waitFor(() => session.stage.name === "locked" && conversation.problem?.code === "vault_locked");
  for (const name of ["list", "settings", "browse", "unlock"])
    expect((await app.call(name)).problem.code).toBe("vault_locked");
  await app.call("unlock", { passphrase: PASSPHRASE });
  expect((await app.call("list")).result).toHaveLength(1);
});

test("an idle app locks, and a running Turn finishes out of sight with a notification that holds no text", async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>();
  const notify = vi.fn();
  const app = await ready(() => ({ text: "Finished unseen.", hold }), { shell: { notify } });
  const id = await app.samples();
  const conversation = app.watch("watch", { id });
  await app.call("savePreferences", { idleLockMinutes: 1 });
  await app.call("send", { id, text: "Take your time." });
  await waitFor(() => conversation.activity?.text);

  const now = Date.now;
  const later = vi.spyOn(Date, "now").mockImplementation(() => now() + 61_000);
  await app.call("touch").finally(() => later.mockRestore());
  expect((await app.call("list")).problem.code).toBe("vault_locked");
  release();
  await waitFor(() => notify.mock.calls.length);
  expect(notify.mock.calls).toEqual([["reply"]]);
  await app.call("unlock", { passphrase: PASSPHRASE });
  expect((await app.call("search", { text: "finished unseen" })).result.matches).toHaveLength(1);
});

test("a table that was stopped halfway keeps its rows across a restart, and asks only for the rest", async () => {
  const home = scratchFolder();
  const asked: string[] = [];
  const script =
    (stalls: boolean): MockScript =>
    (request): MockReply | string => {
      asked.push(`${rowAsked(request)?.path}`);
      return stalls && asked.at(-1) === OURS ? { text: "Three", hold: true } : sampleModel(request);
    };
  const first = await ready(script(true), { home });
  const id = await first.samples();
  const running = first.watch("watch", { id });
  await first.call("startTable", { id, files: ["Mutual NDA.docx", OURS], questions: ["How long?", "", "What cap?"] });
  await waitFor(() => asked.length === 2 && running.table?.rows[0].cells[0]);
  await first.close();

  const provider = await startMockProvider(script(false));
  onTestFinished(provider.close);
  const second = desktop({ home, env: provider.env });
  const shown = second.watch("watch", { id });
  const answers = (): unknown[] => shown.table.rows.map(({ cells }: Json) => cells[0]?.answer);
  await waitFor(() => shown.table);
  expect(answers()).toEqual(["Two years, and the duties last seven more.", undefined]);
  await second.call("continueTable", { id });
  await waitFor(() => answers()[1]);
  expect(asked.sort()).toEqual(["Mutual NDA.docx", OURS, OURS]);
  for (const format of ["xlsx", "csv", "docx"])
    expect((await second.call("export", { id, format })).problem.code).toBe("policy_forbids");
});

test("a saved key never comes back to the page, and never goes to a new address", async () => {
  const [usual, other] = [await startMockProvider(() => "OK"), await startMockProvider(() => "OK")];
  for (const { close } of [usual, other]) onTestFinished(close);
  const app = desktop();
  await app.call("setUp", { way: "alone" });
  const name = "openai-compatible/mock-model";
  await app.call("saveModel", { model: { name, url: usual.url, key: "the-saved-key" } });
  expect(JSON.stringify(await app.call("settings"))).not.toContain("the-saved-key");
  for (const { url } of [usual, other]) await app.call("testModel", { model: { name, url } });
  expect([usual, other].map(({ requests }) => requests.map(({ headers }) => headers.authorization))).toEqual([
    ["Bearer the-saved-key"],
    [undefined],
  ]);
});

test("a managed app cannot be set up alone, and the shell opens only web and email addresses", async () => {
  const openLink = vi.fn();
  const app = desktop({ managed: { serverUrl: "https://junior.example.com" }, shell: { openLink } });
  expect((await app.call("setUp", { way: "alone" })).problem.code).toBe("policy_forbids");
  for (const url of [
    "file:///etc/hosts",
    "javascript:alert(1)",
    "ms-word:ofe|u|x",
    "https://example.com/",
    "mailto:a@example.com",
  ])
    await app.call("openLink", { url });
  expect(openLink.mock.calls).toEqual([["https://example.com/"], ["mailto:a@example.com"]]);
});

test("every response forbids storing and inline code, and only the app's own files have an address", async () => {
  const uiFolder = scratchFolder();
  writeFileSync(join(uiFolder, "index.html"), "the page");
  writeFileSync(join(uiFolder, "private.js"), "not an asset");
  const app = desktop({ uiFolder });
  const post = { method: "POST", body: "{}" };
  const tries = [
    ["/", 200],
    ["/private.js", 404],
    ["/assets/..%2fprivate.js", 404],
    ["/api/constructor", 404, post],
    ["/api/lock", 415, post],
  ] as const;
  for (const [path, status, init] of tries) {
    const response = await app.fetch(new Request(`junior://app${path}`, init));
    expect([path, response.status, response.headers.get("cache-control")]).toEqual([path, status, "no-store"]);
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'(?!.*unsafe)/);
  }
});
