// The built command line, in real processes. Devices that only watch run inside the test.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { logIn, startIdentityProvider } from "../../apps/server/src/test-support/identity-provider.ts";
import { type Finished, type Machine, machine, waitFor } from "../support/product.ts";
import { spoil, staleRows } from "./test-support/forgery.ts";
import { BY, ownerOn, sharedCluster } from "./test-support/owner.ts";
import type { TestDevice } from "./test-support/test-device.ts";

const cluster = sharedCluster();

const terminalOf = ({ vault }: TestDevice): Promise<Machine> => machine({ JUNIOR_HOME: vault.home });

/** As read out over the phone. */
const sloppy = (code: string): string =>
  ` ${code.toLowerCase().replaceAll("-", " ").replaceAll("0", "o").replaceAll("1", "l")}\n`;
const mistyped = (code: string): string => (code.startsWith("A") ? "B" : "A") + code.slice(1);

function expectFailure({ code, json }: Finished, errorCode: string, words: RegExp, remedy?: string): void {
  expect({ code, json }).toEqual({
    code: 1,
    json: {
      error: {
        code: errorCode,
        message: expect.stringMatching(words),
        remedy: remedy && expect.objectContaining({ kind: remedy }),
      },
    },
  });
}

test("a code pairs one device, however it is typed, and a typo is named as one", async () => {
  const { team, desk } = await ownerOn(cluster);
  const id = await desk.start("The cap is 4.2 million");
  const [old, laptop, late] = await Promise.all([terminalOf(desk), machine(), machine()]);
  const pairing = old.start(["devices", "pair", "--json"]);
  const { code } = await pairing.firstLine();
  const init = (typed: string): string[] => [
    "init",
    "--server",
    team.url,
    "--pair",
    typed,
    "--name",
    "Laptop",
    "--json",
  ];

  expectFailure(await laptop.run(init(mistyped(code))), "code_mistyped", /pairing code has a typo/);
  const { deviceId, ...rest } = (await laptop.run(init(sloppy(code)))).json;
  expect(rest).toEqual({ accountId: desk.agent.identity().accountId });
  expect(await pairing.finished).toMatchObject({ code: 0, stderr: expect.stringContaining("Laptop can now read") });

  const [history, devices, reused] = await Promise.all([
    laptop.json(["history", id]),
    laptop.json(["devices"]),
    late.run(init(code)),
  ]);
  expect(history.at(-1)).toMatchObject({ type: "user_message", content: { text: "The cap is 4.2 million" } });
  expect(devices).toMatchObject([
    { id: desk.id, name: "desk", status: "live" },
    { id: deviceId, name: "Laptop", status: "live", pairedBy: desk.id },
  ]);
  expectFailure(reused, "pairing_not_found", /used or expired/);
});

test("a blank machine recovers, and revokes a suspended laptop with what it paired, keeping what it is told to", async () => {
  const { team, desk: lost, pair, recoveryKey } = await ownerOn(cluster);
  const id = await lost.start("The cap is 4.2 million");
  const phone = await pair(lost, "phone");
  await pair(lost, "hideout");
  const [blank, stolen, admin] = await Promise.all([
    machine(),
    terminalOf(lost),
    machine({ ...team.env, JUNIOR_SERVER_HOME: team.home }),
  ]);
  const recover = ["init", "--server", team.url, "--recover", "--name", "new", "--json"];

  const [typo] = await Promise.all([
    blank.run(recover, { input: mistyped(recoveryKey) }),
    admin.json(["server", "suspend", lost.id]),
  ]);
  expectFailure(typo, "code_mistyped", /recovery key has a typo/);
  expect(existsSync(blank.home)).toBe(false);
  await expect(lost.read(id)).rejects.toMatchObject({ code: "device_suspended" });
  expect((await blank.run(recover, { input: sloppy(recoveryKey) })).code).toBe(0);
  expect((await blank.run(["devices"])).stderr).toContain(`devices revoke ${lost.id.slice(0, 12)}`);

  const revoked = await blank.run([
    "devices",
    "revoke",
    lost.id.slice(0, 12),
    "--keep",
    phone.id.slice(0, 12),
    "--json",
  ]);
  expect(revoked.json).toEqual({ generation: 2 });
  for (const shown of [
    /last seen \d/,
    /wrote in 1 Conversation/,
    /paired hideout .* revoked too/,
    /paired phone .* stays/,
    /Resealing: 2 of 2/,
  ])
    expect(revoked.stderr).toMatch(shown);
  expect(await phone.statuses()).toEqual({ desk: "revoked", phone: "live", hideout: "revoked", new: "live" });
  expect(await phone.read(id)).toEqual(["The cap is 4.2 million"]);
  expect(await staleRows(team.query)).toBe(0);

  expectFailure(await stolen.run(["history", id, "--json"]), "device_revoked", /keys have been erased/);
  expect(readdirSync(lost.vault.home)).not.toContain("vault");
});

test("a new recovery key takes the old one's place, and only the old one can make it", async () => {
  const { team, desk, recover, recoveryKey } = await ownerOn(cluster);
  const id = await desk.start("Kept");
  await recover("added-with-the-old-key");
  const [terminal, blank] = await Promise.all([terminalOf(desk), machine()]);
  const replace = ["recovery-key", "--replace", "--json"];
  const replaced = await terminal.run(replace, { input: recoveryKey });
  expect(replaced).toMatchObject({ code: 0, stderr: expect.stringMatching(/old key added added-with-the-old-key/) });
  expect(await staleRows(team.query)).toBe(0);

  await expect(recover("intruder")).rejects.toMatchObject({ code: "recovery_failed" });
  const [again] = await Promise.all([
    terminal.run(replace, { input: recoveryKey }),
    blank.json(["init", "--server", team.url, "--recover"], { input: replaced.json.recoveryKey }),
  ]);
  expectFailure(again, "recovery_failed", /not the current key/);
  expect((await blank.json(["history", id])).at(-1).content.text).toBe("Kept");
});

test("an event that will not open is cleared only with consent, and never under a Hold", async () => {
  const { team, desk } = await ownerOn(cluster);
  const id = await desk.start("One", "Two", "Three");
  const terminal = await terminalOf(desk);
  await spoil(team, id, 2);
  const unfinished = await terminal.run(["devices", "rotate", "--json"]);
  expectFailure(unfinished, "history_tampered", /1 event would not open.*--clear-unreadable/);
  expect(unfinished.stderr).toContain(`Event 2 of Conversation ${id} does not open`);

  await team.admin.addHold(id, BY);
  expectFailure(await terminal.run(["devices", "finish", "--clear-unreadable", "--json"]), "on_hold", /legal hold/);
  await team.admin.releaseHold(id, BY);
  expect(await terminal.json(["devices", "finish", "--clear-unreadable"])).toEqual({ generation: 2 });
  expect(await desk.read(id)).toEqual(["One", "(cleared)", "Three"]);
  expect(await staleRows(team.query)).toBe(0);
});

test("a changed passphrase alone opens the vault", async () => {
  const { desk } = await ownerOn(cluster);
  const terminal = await terminalOf(desk);
  await terminal.json(["passphrase"], { env: { JUNIOR_NEW_PASSPHRASE: "meadow copper violin" } });
  const [old, current] = await Promise.all([
    terminal.run(["devices", "--json"]),
    terminal.json(["devices"], { env: { JUNIOR_PASSPHRASE: "meadow copper violin" } }),
  ]);
  expectFailure(old, "vault_locked", /does not open the vault/, "recover");
  // Without its server, a team's recovery key would be tried on this computer's own history, and refused.
  expect(old.json.error.message).toMatch(/init --recover.*--server URL/);
  expect(current).toMatchObject([{ id: desk.id }]);
});

test("after a forgotten passphrase, the recovery key reopens the history on this computer", async () => {
  const alone = await machine();
  const { recoveryKey, accountId } = await alone.json(["init"]);
  const { conversationId } = await alone.json(["tool", "listDir", "--args", "{}", "--folder", join(alone.root, "tmp")]);
  const env = { JUNIOR_PASSPHRASE: "meadow copper violin" };
  const recovered = await alone.run(["init", "--recover", "--json"], { env, input: recoveryKey });
  expect(recovered.json).toMatchObject({ accountId });
  expect(existsSync(/moved, whole, to (.*)\./.exec(recovered.stderr)?.[1] ?? "")).toBe(true);
  expect((await alone.json(["history", conversationId], { env })).at(-1).type).toBe("turn_completed");
});

test("single sign-on makes a first device, and gives a second one no way in", async () => {
  const team = await cluster.team({ env: await startIdentityProvider() });
  async function signIn(email: string): Promise<Finished> {
    const init = (await machine()).start(["init", "--server", team.url, "--json"]);
    const verificationUrl = await waitFor(() => /open (\S+) and enter/.exec(init.output.stderr)?.[1]);
    await logIn({ verificationUrl }, email);
    return init.finished;
  }
  // Together, since the provider makes each wait five seconds.
  const [outsider, ...own] = await Promise.all(
    ["counsel@example.net", "counsel@example.com", "counsel@example.com"].map(signIn),
  );
  const [first, second] = own.toSorted((a, b) => Number(a.code) - Number(b.code)) as [Finished, Finished];
  expectFailure(outsider as Finished, "sign_on_refused", /allowed domain/);
  expectFailure(second, "account_exists", /Pair this device, or use your recovery key/);
  expect(first.json.recoveryKey).toHaveLength(71);
  expect(await team.admin.accounts()).toMatchObject([
    { id: first.json.accountId, email: "counsel@example.com", devices: [{ id: first.json.deviceId }] },
  ]);
});
