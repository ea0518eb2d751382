// The app with a server that is down, hung and back, and through a lock and a restart.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeSamples } from "@junior-sealed/agent";
import { extractDocument } from "@junior-sealed/documents";
import { expect, test } from "vitest";
import { paragraph, run, tracked, wordFile } from "../../packages/documents/src/formats/docx/test-support/word-file.ts";
import { scratchFolder } from "../support/environment.ts";
import { findLeaks } from "../support/leaks.ts";
import type { MockReply } from "../support/mock-provider.ts";
import { machine, teamServer, waitFor } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";
import { PASSPHRASE } from "../support/quick-vault.ts";
import { mockModel, sharedPostgres } from "../support/suite.ts";
import { type App, openApp } from "./test-support/app.ts";

const postgres = sharedPostgres();
const DRAFT = "A half-written point about the Larkspur indemnity";
const WHILE_HUNG = "Asked while the Larkspur server hangs";
const NEVER_SENT = "Asked just before the Larkspur restart";

async function settings(app: App, tab: string): Promise<void> {
  if ((await app.page.getByRole("tab", { name: tab }).count()) === 0) await app.click("Settings");
  await app.page.getByRole("tab", { name: tab }).click();
}

async function lockAndUnlock(app: App): Promise<void> {
  await app.page.keyboard.press("Control+Shift+L");
  await app.field("Passphrase").fill(PASSPHRASE);
  expect(await app.page.content()).not.toContain("Larkspur");
  await app.page.keyboard.press("Enter");
  await app.button("Lock").waitFor();
}

const gone = (app: App, text: string | RegExp): Promise<unknown> =>
  waitFor(async () => (await app.page.getByText(text).count()) === 0);

function switchFor(proxy): (state: "up" | "down" | "hung") => void {
  let release = (): void => {};
  return (state) => {
    release();
    const { promise, resolve } = Promise.withResolvers<string>();
    release = () => resolve("drop");
    proxy.watch = () => ({ up: undefined, down: "drop", hung: promise })[state];
  };
}

test("through an outage, a lock and a restart, nothing typed is lost and nothing false is said", {
  timeout: 900_000,
}, async (context) => {
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase() });
  const proxy = await startProxy(server.url);
  const network = switchFor(proxy);
  const replies: MockReply[] = [];
  const model = await mockModel(() => replies.shift() ?? "Noted.");
  const [computer, lost] = [await machine(model.env), await machine()];
  const { code } = await server.json(["server", "invite", "counsel@example.com"]);
  const { recoveryKey } = await computer.json(["init", "--server", proxy.url, "--invite", code]);
  const { deviceId } = await lost.json(["init", "--server", server.url, "--recover"], { input: recoveryKey });
  const { conversationId: id } = await computer.json(["chat", "-p", "The first question"]);
  await server.json(["server", "hold", "add", id]);
  let app = await openApp(context, computer);
  await app.click(/^The first question/);
  await app.sees("On legal hold");

  // A draft outlives a reload and a lock.
  await app.field("Message").fill(DRAFT);
  await lockAndUnlock(app);
  await app.hasTyped(DRAFT);
  await app.page.reload();
  await app.hasTyped(DRAFT);
  await app.sees("go only to the model server");

  // Hung: the message leaves the box at once and is shown as sending, and no screen guesses.
  await app.button("Export").click({ trial: true });
  await app.button(/^The first question/).waitFor();
  network("hung");
  await app.ask(WHILE_HUNG);
  await app.hasTyped("");
  await app.sees("Sending…");
  await app.sees("The server has not answered yet");
  await app.inspect("hung");
  await settings(app, "Retention");
  await app.sees("Asking the server what is on hold");
  await settings(app, "Devices");
  await app.sees("Checking your devices");
  await settings(app, "Model");
  await app.sees("go only to the model server");
  await app.click("Close");
  await app.field("Message").fill(DRAFT);
  await app.click("New Conversation");
  await app.click(/^The first question/);
  await app.sees(WHILE_HUNG);
  await app.hasTyped(DRAFT);

  // Back, and then down in the middle of the answer, which arrives by itself later.
  const answer = Promise.withResolvers<void>();
  replies.push({ text: "An answer that ends during the outage.", hold: answer.promise });
  network("up");
  await app.sees("An answer that ends");
  await settings(app, "Devices");
  // Both computers have this machine's name.
  await app.click(new RegExp(`^Revoke .*${deviceId.slice(0, 8)}`));
  await waitFor(() => app.button("Revoke device").isEnabled());
  network("down");
  answer.resolve();
  await app.click("Revoke device");
  await app.sees("This is not done yet");
  expect(await app.page.content()).not.toContain("Resealing");
  await app.click("Close");
  await settings(app, "Retention");
  await app.sees("it is not known whether anything is on hold");
  await app.inspect("retention-unknown");
  await app.click("Close");
  await app.sees("is not revoked yet");
  await app.sees("Waiting for the server. This carries on by itself");
  await app.inspect("down");
  network("up");
  await app.page.getByRole("article").getByText("An answer that ends during the outage.").waitFor();
  await app.button("Send").waitFor();
  await gone(app, /not revoked yet|not all resealed|Offline|cannot be reached|not answered|not finished/);
  expect((await lost.run(["conversations", "--json"])).json.error.code).toBe("device_revoked");
  expect(await app.page.getByRole("article").getByText(WHILE_HUNG).count()).toBe(1);
  expect(model.requests).toHaveLength(2);

  // A crash while the server hangs, with a message on its way and a revocation owed.
  const second = await machine();
  const other = await second.json(["init", "--server", server.url, "--recover"], { input: recoveryKey });
  await settings(app, "Devices");
  await app.click(new RegExp(`^Revoke .*${other.deviceId.slice(0, 8)}`));
  await waitFor(() => app.button("Revoke device").isEnabled());
  network("hung");
  await app.click("Revoke device");
  await app.click("Close");
  await app.click("Close");
  await app.sees("is not revoked yet");
  await app.ask(NEVER_SENT);
  await app.hasTyped("");
  await app.field("Message").fill(DRAFT);
  await lockAndUnlock(app);
  await app.sees("is not revoked yet");
  await app.process.kill();
  await app.quit();
  expect(findLeaks([DRAFT, NEVER_SENT], { paths: [computer.root] })).toEqual([]);

  network("down");
  app = await openApp(context, computer);
  await app.sees("is not revoked yet");
  await app.sees("Offline. Trying the server again");
  await app.inspect("start-offline");
  network("up");
  await app.click(/^The first question/);
  await app.hasTyped(`${NEVER_SENT}\n${DRAFT}`);
  await app.sees("Your message was not sent. It is back in the box below.");
  await gone(app, /not revoked yet|not all resealed|Offline/);
  await app.inspect("returned");
  expect((await second.run(["conversations", "--json"])).json.error.code).toBe("device_revoked");

  // An answer that ended just before a crash is not asked for twice.
  const last = Promise.withResolvers<void>();
  replies.push({ text: "An answer that outlives a crash.", hold: last.promise });
  await app.ask("One more question");
  await app.sees("An answer that outlives");
  const posted = Promise.withResolvers<void>();
  proxy.watch = ({ method, path }) => {
    if (method === "POST" && path.endsWith("/events")) posted.resolve();
    return "drop";
  };
  last.resolve();
  await posted.promise;
  await app.process.kill();
  await app.quit();
  network("up");
  app = await openApp(context, computer);
  await app.click(/^The first question/);
  await app.page.getByRole("article").getByText("An answer that outlives a crash.").waitFor();
  await gone(app, /not finished|^Waiting$/);
  expect(model.requests).toHaveLength(3);

  // A draft goes with its Conversation.
  const drafts = (): string[] => readdirSync(join(computer.home, "vault", "drafts"));
  await app.field("Message").fill(DRAFT);
  await waitFor(() => drafts().length);
  await server.json(["server", "hold", "release", id]);
  await computer.json(["delete", id]);
  await app.sees("This Conversation was deleted");
  expect(drafts()).toEqual([]);
  expect(app.errors).toEqual([]);
});

const UNREACHABLE = "cannot be reached";
/** Each of these would be a guess while the server is away. */
const GUESSES = /Nothing is on hold|No Conversation has those words|will appear here|Resealing|is revoked|was deleted/;

interface Screen {
  open(app: App): Promise<unknown>;
  /** What it says with the server up, and with it down or hung if that differs. */
  up: string | RegExp;
  down?: string | RegExp;
  hung?: string | RegExp;
}

const inTurn =
  (...buttons: (string | RegExp)[]) =>
  async (app: App) => {
    for (const name of buttons) await app.press(app.button(name));
  };

async function openSearchHit(app: App): Promise<void> {
  await app.page.locator("dialog").waitFor({ state: "detached" });
  if (!(await app.field("Search in all files").isVisible())) await app.page.keyboard.press("Control+Shift+E");
  await app.field("Search in all files").fill("seven years");
  await app.click(/^Mutual NDA\.docx clause/);
  await app.page.locator(".reading mark").waitFor();
}

const SCREENS: Record<string, Screen> = {
  conversation: { open: inTurn(), up: "Noted.", down: "Offline. You can read", hung: "has not answered yet" },
  details: { open: inTurn(/^Rename/), up: "Its messages and undo copies go" },
  export: { open: inTurn("Export"), up: "The copy is not sealed" },
  delete: { open: inTurn("Delete"), up: "will be erased for all your devices" },
  undo: { open: inTurn("Undo"), up: "no change to the folder left to undo" },
  tasks: { open: inTurn("Start a task"), up: "Skills" },
  "table form": { open: inTurn("Start a task", /^Build a review table/), up: "Contracts (3 of 4)" },
  "files and reader": { open: openSearchHit, up: "Open in Word" },
  general: { open: (app) => settings(app, "General"), up: "Choose a library" },
  model: { open: (app) => settings(app, "Model"), up: "choose the model" },
  devices: {
    open: (app) => settings(app, "Devices"),
    up: "This device",
    down: UNREACHABLE,
    hung: "Checking your devices",
  },
  retention: {
    open: (app) => settings(app, "Retention"),
    up: "Nothing is on hold",
    down: "not known whether anything is on hold",
    hung: "Asking the server what is on hold",
  },
  search: {
    open: (app) => app.field("Search Conversations").fill("first question"),
    up: "Found in 1 Conversation",
    down: UNREACHABLE,
    hung: "Searching on this device",
  },
  "start page": {
    open: inTurn("New Conversation"),
    up: "Which documents shall we work on?",
    down: "You can start a Conversation when",
  },
};

test("every screen tells the truth with the server down, hung and back, and after a lock and a restart", {
  timeout: 900_000,
}, async (context) => {
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase() });
  const proxy = await startProxy(server.url);
  const network = switchFor(proxy);
  const computer = await machine((await mockModel(() => "Noted.")).env);
  const { code } = await server.json(["server", "invite", "counsel@example.com"]);
  await computer.json(["init", "--server", proxy.url, "--invite", code]);
  const folder = join(computer.root, "Tidewater");
  await writeSamples(folder);
  await computer.json(["chat", "--folder", folder, "--mode", "read-write", "-p", "The first question"]);
  let app = await openApp(context, computer);
  await app.click(/^The first question/);
  await app.sees("Noted.");
  await app.field("Message").fill(DRAFT);

  async function visitEveryScreen(state: "up" | "down" | "hung"): Promise<void> {
    for (const [name, screen] of Object.entries(SCREENS)) {
      await screen.open(app);
      const front = app.page.locator(name === "search" ? ".rows" : "dialog:last-of-type, body:not(:has(dialog))");
      await front
        .getByText(screen[state] ?? screen.up)
        .filter({ visible: true })
        .first()
        .waitFor();
      if (state !== "up") expect(await app.page.innerText("body"), name).not.toMatch(GUESSES);
      if (name === "search") await app.field("Search Conversations").fill("");
      else await app.page.keyboard.press("Escape");
    }
    await app.click(/^The first question/);
    await app.hasTyped(DRAFT);
  }

  network("hung");
  await visitEveryScreen("hung");
  // Requests that hang must leave the page a way to save a draft and to lock.
  for (const [screen, button] of [
    ["export", "Save unsealed copy"],
    ["details", "Save"],
    ["details", "Save"],
    ["details", "Save"],
  ]) {
    await SCREENS[screen].open(app);
    await app.click(button);
    await app.page.keyboard.press("Escape");
  }
  await app.page.keyboard.press("Control+Shift+L");
  await app.field("Passphrase").waitFor({ timeout: 20_000 });
  network("up");
  await app.field("Passphrase").fill(PASSPHRASE);
  await app.page.keyboard.press("Enter");
  await visitEveryScreen("up");

  network("down");
  await visitEveryScreen("down");
  network("up");
  await gone(app, /Offline|not answered/);
  await visitEveryScreen("up");

  await app.process.kill();
  await app.quit();
  app = await openApp(context, computer);
  await app.click(/^The first question/);
  await visitEveryScreen("up");
  expect(app.errors).toEqual([]);
});

test("a tracked change that is accepted during an outage is saved once, or plainly not at all", async (context) => {
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase() });
  const proxy = await startProxy(server.url);
  const network = switchFor(proxy);
  const model = await mockModel(() => "Noted.");
  const [computer, other] = [await machine(model.env), await machine(model.env)];
  const { code } = await server.json(["server", "invite", "counsel@example.com"]);
  const { recoveryKey } = await computer.json(["init", "--server", proxy.url, "--invite", code]);
  await other.json(["init", "--server", server.url, "--recover"], { input: recoveryKey });
  const folder = scratchFolder();
  const path = join(folder, "Draft.docx");
  const draftOf = (...words: string[]): Uint8Array =>
    wordFile(words.map((word) => paragraph(run("The term is ") + tracked("ins", "Seller", word))).join(""));
  writeFileSync(path, draftOf("one", "two", "three", "four", "five"));
  const start = ["chat", "--folder", folder, "--mode", "read-write", "-p", "The first question"];
  const { conversationId: id } = await computer.json(start);
  const app = await openApp(context, computer);
  await app.click(/^The first question/);
  await app.click("Draft.docx");

  const accept = (word: string): Promise<void> =>
    app.button(`Accept: Inserted “${word}”`).and(app.page.locator('[aria-disabled="false"]')).click();
  async function stillTracked(): Promise<string[]> {
    const { text } = await extractDocument(readFileSync(path), { name: "Draft.docx" });
    return [...text.matchAll(/: (\w+)\]/g)].map(([, word]) => word);
  }
  /** Accepts a change, with the server going down at the first request for which `isLast` holds. */
  async function acceptUntil(word: string, isLast: (path: string) => boolean): Promise<void> {
    let isDown = false;
    proxy.watch = ({ method, path, moment }) => {
      isDown ||= method !== "GET" && moment === "before" && isLast(path);
      return isDown && "drop";
    };
    await accept(word);
    await app.sees("Saving… Waiting for the server");
  }
  const atLease = (path: string): boolean => path.includes("/lease");

  // Down before the click: nothing is changed, then or later.
  await app.button("Accept: Inserted “one”").waitFor();
  network("down");
  await accept("one");
  await app.sees("so the file was not changed");
  network("up");
  await gone(app, /Offline|cannot be reached/);
  expect(await stillTracked()).toEqual(["one", "two", "three", "four", "five"]);

  // Down once the Turn has begun: the click still counts as the approval.
  let appends = 0;
  await acceptUntil("one", (path) => path.endsWith("/events") && ++appends === 2);
  expect(await stillTracked()).toContain("one");
  network("up");
  await app.sees("Saved. Undo");
  expect(await stillTracked()).toEqual(["two", "three", "four", "five"]);

  // Down after the file was written: it is reported as saved.
  const before = readFileSync(path);
  await acceptUntil("two", (request) => request.endsWith("/events") && !readFileSync(path).equals(before));
  network("up");
  await app.sees("Saved. Undo");
  expect(await stillTracked()).toEqual(["three", "four", "five"]);

  // Another device's Turn during the outage is not taken for this one.
  await acceptUntil("three", atLease);
  await other.json(["chat", "--conversation", id, "-p", "From the other device"]);
  network("up");
  await app.sees("Saved. Undo");
  expect(await stillTracked()).toEqual(["four", "five"]);

  // A file that is saved again during the outage may not be what the user saw.
  await acceptUntil("four", atLease);
  writeFileSync(path, readFileSync(path));
  network("up");
  await app.sees("Approve or deny it in the Conversation");
  await app.button("Approve").waitFor();
  expect(await stillTracked()).toEqual(["four", "five"]);
  expect(app.errors).toEqual([]);
});
