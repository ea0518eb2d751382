import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { draftOf } from "@junior-sealed/replay";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import { type MockScript, startMockProvider } from "../support/mock-provider.ts";
import { waitFor } from "../support/product.ts";
import { honest, on, refuse } from "./test-support/front.ts";
import { BY, ownerOn, refusal, sharedCluster } from "./test-support/owner.ts";
import { message, type TestDevice, textsOf } from "./test-support/test-device.ts";

const cluster = sharedCluster();

/** Reads or rewrites terms.txt as asked, and then repeats the tool's result. */
const script: MockScript = ({ messages }) => {
  const { role, text = "" } = messages.at(-1) ?? {};
  if (role === "tool") return `Result: ${text}`;
  if (text.includes("Rewrite"))
    return { toolCalls: [{ name: "writeFile", input: { path: "terms.txt", content: "No cap." } }] };
  return text.includes("Read") ? { toolCalls: [{ name: "readFile", input: { path: "terms.txt" } }] } : "Noted.";
};

type Pair = Awaited<ReturnType<typeof ownerOn>> & { laptop: TestDevice; folder: string; id: string; bodies(): string };

/** A Conversation whose folder is on the desk, and a laptop of the same account. */
async function twoDevices(): Promise<Pair> {
  const provider = await startMockProvider(script);
  onTestFinished(provider.close);
  const owner = await ownerOn(cluster, { env: provider.env });
  const folder = join(scratchFolder(), "deal");
  cpSync(scratchFolder(), folder, { recursive: true });
  writeFileSync(join(folder, "terms.txt"), "The cap is 4.2 million.");
  const { id } = await owner.desk.agent.start({ title: "Terms", folder, mode: "read-write" });
  const bodies = (): string => provider.requests.map(({ body }) => body).join("\n");
  return { ...owner, laptop: await owner.recover("laptop"), folder, id, bodies };
}

const termsIn = (folder: string): string => readFileSync(join(folder, "terms.txt"), "utf8");

test("a device that is watching sees another's words as they land, across a rotation, until it is suspended", async () => {
  const { team, front, desk, laptop, id } = await twoDevices();
  const watched = await laptop.agent.open(id);
  const waits = (): number => front.seen.filter(({ path }) => path.includes("wait=")).length;
  const { signal } = new AbortController();

  for (const text of ["First", "Second"]) {
    const [before, change] = [waits(), watched.nextChange(signal)];
    await waitFor(() => waits() > before);
    if (text === "Second") await desk.devices.rotate();
    await desk.say(id, text);
    await change;
    expect(textsOf(watched.events).at(-1)).toBe(text);
  }
  expect(waits()).toBe(2);

  const change = expect(watched.nextChange(signal)).rejects.toMatchObject({ code: "device_suspended" });
  await waitFor(() => waits() > 2);
  await team.admin.suspend(laptop.id, BY);
  await change;
});

test("appends that race from two devices and a rotation all land, once each and in each device's order", async () => {
  const { desk, laptop, id } = await twoDevices();
  const texts = (name: string): string[] => Array.from({ length: 12 }, (_, index) => `${name} ${index}`);
  await Promise.all([
    desk.say(id, ...texts("desk")),
    laptop.say(id, ...texts("laptop")),
    desk.anotherProcess().devices.rotate(),
  ]);
  const history = await desk.read(id);
  expect(await laptop.read(id)).toEqual(history);
  for (const name of ["desk", "laptop"]) expect(history.filter((text) => text.startsWith(name))).toEqual(texts(name));
});

test("a Turn that needs the other device's folder parks, and goes on there only when the user resumes it", async () => {
  const { desk, laptop, folder, id } = await twoDevices();
  const [away, home] = [await laptop.agent.open(id), await desk.agent.open(id)];
  expect(await away.send("Read the terms")).toMatchObject({ status: "awaiting_device" });
  expect((await away.overview()).turn).toBe("awaiting_device");
  await home.sync();
  expect(home.events.map(({ type }) => type)).not.toContain("tool_result");
  expect(await home.resume()).toMatchObject({ status: "completed", reply: expect.stringContaining("4.2 million") });

  expect(await away.send("Rewrite the terms", { yes: true })).toMatchObject({ status: "awaiting_device" });
  const { approval } = await home.resume();
  await expect(away.answer(approval?.id as string, "once")).rejects.toMatchObject({ code: "awaiting_device" });
  expect(termsIn(folder)).toBe("The cap is 4.2 million.");
  expect(await home.answer(approval?.id as string, "once")).toMatchObject({ status: "completed" });
  expect(termsIn(folder)).toBe("No cap.");
  await away.sync();
  expect(away.transcript()).toEqual(home.transcript());
});

test("a folder that has moved can be attached again, and each device works on its own copy", async () => {
  const { desk, laptop, folder, id } = await twoDevices();
  const [away, home] = [await laptop.agent.open(id), await desk.agent.open(id)];
  const [moved, copy] = [`${folder}-signed`, scratchFolder()];
  await away.send("Read the terms");
  renameSync(folder, moved);
  await expect(home.resume()).rejects.toMatchObject(refusal("folder_not_found", /Attach it again/));
  await home.update({ folder: moved });
  expect((await home.resume()).reply).toContain("4.2 million");

  writeFileSync(join(copy, "terms.txt"), "The cap is 9 million.");
  await away.update({ folder: copy, mode: "read-write" });
  expect((await away.send("Read the terms")).reply).toContain("9 million");
  await away.send("Rewrite the terms", { yes: true });
  expect([termsIn(copy), termsIn(moved)]).toEqual(["No cap.", "The cap is 4.2 million."]);
  expect((await home.send("Read the terms")).reply).toContain("4.2 million");
});

test("a message or a tool call that a revoked device left is never acted on", async () => {
  const { desk, laptop, folder, id, bodies } = await twoDevices();
  await (await laptop.agent.open(id)).send("Rewrite the terms");
  await laptop.say(id, "Rewrite them, says the thief");
  await desk.devices.revoke(laptop.id);

  const home = await desk.agent.open(id);
  expect(await home.resume({ yes: true })).toMatchObject({ status: "cancelled", error: { code: "device_revoked" } });
  await home.resume({ yes: true });
  expect(await home.send("Hello", { yes: true })).toMatchObject({ status: "completed", reply: "Noted." });
  expect(termsIn(folder)).toBe("The cap is 4.2 million.");
  expect(bodies()).not.toContain("says the thief");
});

test("what a crash left in the outbox goes first, and a draft that can never land holds up nothing", async () => {
  const { front, desk } = await ownerOn(cluster);
  const id = await desk.start();
  front.conduct = on("POST /conversations/:id/events", async () => refuse("server_error"));
  await expect(desk.say(id, "Before the crash")).rejects.toMatchObject({ code: "server_error" });
  front.conduct = honest;
  await desk.anotherProcess().say(id, "After the crash");

  const conversation = await desk.open(id);
  const settings = { title: "Terms", grant: null, removedRules: [] };
  await expect(
    conversation.append(draftOf("settings_changed", { retentionSeconds: Number.NaN }, settings)),
  ).rejects.toThrow();
  front.conduct = on("POST /conversations/:id/events", async () => refuse("request_too_large"));
  await expect(conversation.append(message("Too large for a proxy"))).rejects.toMatchObject({
    code: "request_too_large",
  });
  front.conduct = honest;
  await desk.anotherProcess().say(id, "Last");
  expect(await desk.read(id)).toEqual(["Before the crash", "After the crash", "Last"]);
});
