import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspectVault, Vault } from "@junior-sealed/client-vault";
import { expect, onTestFinished, test } from "vitest";
import { needProgram, scratchFolder } from "./support/environment.ts";
import { findLeaks } from "./support/leaks.ts";
import { machine, teamServer, waitFor } from "./support/product.ts";
import { sharedPostgres } from "./support/suite.ts";

const postgres = sharedPostgres();
const passphrase = "harbour lantern quarry";

function snapshot(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files.map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), "hex")]),
  );
}

async function vaultWithNote() {
  const home = scratchFolder();
  const vault = await Vault.open(home, { passphrase });
  await vault.store("notes").put("a note's name", Buffer.from("a note's words"));
  return { home, vault, file: join(home, "vault", "vault.json") };
}

test("a wrong or missing passphrase, or a damaged vault, gives a clear error and overwrites nothing", async () => {
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase() });
  const device = await server.enrol();
  async function refuses(args: string[], env: NodeJS.ProcessEnv, code: string, words: RegExp) {
    const before = snapshot(device.home);
    expect(await device.run([...args, "--json"], { env })).toMatchObject({
      code: 1,
      json: { error: { code, message: expect.stringMatching(words) } },
    });
    expect(snapshot(device.home)).toEqual(before);
  }

  await refuses(["conversations"], { JUNIOR_PASSPHRASE: "wrong" }, "vault_locked", /does not open the vault/);
  await refuses(["init"], { JUNIOR_PASSPHRASE: "wrong" }, "vault_locked", /does not open the vault/);
  await refuses(["conversations"], { JUNIOR_PASSPHRASE: "" }, "vault_locked", /Set JUNIOR_PASSPHRASE/);
  await refuses(["init"], {}, "already_set_up", /already has an account/);

  const passphraseFile = join(device.root, "passphrase.txt");
  writeFileSync(passphraseFile, `\ufeff${passphrase}\r\n`);
  expect(
    await device.json(["conversations"], { env: { JUNIOR_PASSPHRASE: "", JUNIOR_PASSPHRASE_FILE: passphraseFile } }),
  ).toEqual([]);

  const file = join(device.home, "vault", "vault.json");
  writeFileSync(file, readFileSync(file).subarray(0, 500));
  await refuses(["conversations"], {}, "vault_damaged", /left as it is/);
  await refuses(["init"], {}, "vault_damaged", /recovery key/);
});

test.for<[string, (text: string) => string | undefined]>([
  ["emptied", () => ""],
  ["changed in its key", (text) => text.replace(/"key":"(.)/, (_, first) => `"key":"${first === "A" ? "B" : "A"}`)],
  [
    "changed in its state",
    (text) => text.replace(/"state":"(.)/, (_, first) => `"state":"${first === "A" ? "B" : "A"}`),
  ],
  ["deleted, with the sealed files left", () => undefined],
])("a vault file that is %s is called damaged, not replaced", async ([, spoil]) => {
  const { home, file } = await vaultWithNote();
  const spoiled = spoil(readFileSync(file, "utf8"));
  if (spoiled === undefined) rmSync(file);
  else writeFileSync(file, spoiled);
  const before = snapshot(home);

  await expect(Vault.open(home, { passphrase })).rejects.toMatchObject({ code: "vault_damaged" });
  expect(snapshot(home)).toEqual(before);
});

test("a vault's files are private and sealed, names too, and one that is swapped for another does not open", async () => {
  const { home, vault, file } = await vaultWithNote();
  expect(findLeaks(["a note's name", "a note's words"], { paths: [home] })).toEqual([]);
  if (process.platform !== "win32")
    expect([statSync(file).mode & 0o777, statSync(join(home, "vault")).mode & 0o777]).toEqual([0o600, 0o700]);

  const notes = vault.store("notes");
  await notes.put("another", Buffer.from("other words"));
  const [first, second] = readdirSync(join(home, "vault", "notes")).map((name) => join(home, "vault", "notes", name));
  writeFileSync(second, readFileSync(first));
  await expect(notes.entries()).rejects.toMatchObject({ code: "vault_damaged" });
});

test("a cache keeps to its bound, dropping the oldest first", async () => {
  const { home, vault } = await vaultWithNote();
  const cache = vault.store("cache", { maxBytes: 50_000 });
  for (let count = 0; count < 40; count++) await cache.put(`${count}`, Buffer.alloc(5000));

  expect(Object.values(snapshot(join(home, "vault", "cache"))).join("").length / 2).toBeLessThanOrEqual(50_000);
  expect([await cache.has("0"), await cache.has("39")]).toEqual([false, true]);
});

test("with no keychain and no passphrase, no vault is made at all", async () => {
  const device = await machine({
    JUNIOR_PASSPHRASE: "",
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${scratchFolder()}/no-bus`,
  });
  const { json } = await device.run(["init", "--json"]);

  expect(json.error).toMatchObject({ code: "vault_locked", message: expect.stringContaining("no system keychain") });
  expect(inspectVault(device.home)).toBe("none");
});

/** A login session with its own bus and a real gnome-keyring, whose files are under `home`. */
async function logIn(home: string) {
  const runtime = scratchFolder();
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    XDG_RUNTIME_DIR: runtime,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${runtime}/bus`,
  };
  // With no service folders, the bus can start nothing behind the test's back.
  const policy =
    '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>';
  writeFileSync(
    join(runtime, "bus.conf"),
    `<busconfig><type>session</type><listen>${env.DBUS_SESSION_BUS_ADDRESS}</listen>${policy}</busconfig>`,
  );
  const bus = spawn("dbus-daemon", ["--nofork", `--config-file=${runtime}/bus.conf`], { env, stdio: "ignore" });
  onTestFinished(() => void bus.kill());
  await waitFor(() => existsSync(join(runtime, "bus")));
  const keyring = spawn("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"], {
    env,
    stdio: ["pipe", "ignore", "ignore"],
  });
  onTestFinished(() => void keyring.kill());
  keyring.stdin.end("the login password");
  const names = ["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"];
  await waitFor(() => execFileSync("dbus-send", names, { env, encoding: "utf8" }).includes("org.freedesktop.secrets"));
  async function logOut() {
    for (const child of [keyring, bus]) {
      child.kill();
      await once(child, "exit");
    }
  }
  return { env: { DBUS_SESSION_BUS_ADDRESS: env.DBUS_SESSION_BUS_ADDRESS }, logOut };
}

test("a keychain vault opens after a new login, and stays whole while the keychain is away or has lost its key", async (context) => {
  for (const program of ["dbus-daemon", "dbus-send", "gnome-keyring-daemon"]) needProgram(context, program);
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase() });
  const userHome = scratchFolder();
  const first = await logIn(userHome);
  const device = await server.enrol({ ...first.env, JUNIOR_PASSPHRASE: "" });
  expect(inspectVault(device.home)).toBe("keychain");
  await first.logOut();

  const before = snapshot(device.home);
  const emptyKeychain = await logIn(scratchFolder());
  for (const env of [first.env, emptyKeychain.env]) {
    expect((await device.run(["conversations", "--json"], { env })).json.error).toMatchObject({
      code: "vault_locked",
      message: expect.stringContaining("keychain"),
    });
  }
  expect(snapshot(device.home)).toEqual(before);

  expect(await device.json(["conversations"], await logIn(userHome))).toEqual([]);
});

test("a new vault or passphrase is held to the app's rule, however the passphrase is given", async () => {
  const short = {
    code: 1,
    json: { error: { code: "invalid_setting", message: expect.stringMatching(/10 characters/) } },
  };
  const device = await machine({ JUNIOR_PASSPHRASE: "a" });
  expect(await device.run(["init", "--json"])).toMatchObject(short);
  expect(existsSync(join(device.home, "vault"))).toBe(false);

  const { home, vault } = await vaultWithNote();
  await expect(vault.changePassphrase("a")).rejects.toMatchObject(short.json.error);
  await expect(Vault.open(home, { passphrase })).resolves.toBeDefined();
});
