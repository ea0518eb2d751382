// An administrator and an auditor at the command line, from a user's work to its proven deletion.
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { writeSamples } from "@junior-sealed/agent";
import { expect, test } from "vitest";
import { scratchFolder } from "./support/environment.ts";
import { machine, teamServer, waitFor } from "./support/product.ts";
import { sharedPostgres } from "./support/suite.ts";

const postgres = sharedPostgres();
const READ = ["tool", "readFile", "--args", '{"path": "Mutual NDA.docx"}'];

test("an auditor checks expiry, a Hold and the absence of text, with the key from a user's device", async () => {
  const database = await postgres().createDatabase();
  const server = await teamServer({ DATABASE_URL: database });
  const [device, auditor, folder] = [await server.enrol(), await machine({ JUNIOR_PASSPHRASE: "" }), scratchFolder()];
  await writeSamples(folder);
  const [held, expiring] = [
    (await device.json([...READ, "--folder", folder])).conversationId,
    (await device.json([...READ, "--folder", folder])).conversationId,
  ];
  await server.json(["server", "hold", "add", held, "--by", "General Counsel", "--matter", "2026-114"]);
  for (const id of [held, expiring]) await device.run(["resume", id, "--retention", "1s"]);
  const earlier = join(scratchFolder(), "earlier");
  await server.json(["server", "audit", "--out", earlier]);
  await waitFor(
    async () =>
      (
        await postgres().query(
          database,
          "select from junior_conversations where last_activity_at > now() - interval '1s'",
        )
      ).length === 0,
  );

  await server.json(["server", "purge"]);
  expect((await device.run(["history", expiring, "--json"])).json.error.code).toBe("conversation_expired");
  expect((await device.run(["delete", held, "--json"])).json.error.code).toBe("on_hold");
  expect(await device.json(["conversations"])).toMatchObject([{ id: held, held: true }]);
  expect((await device.json(["export", held])).transcript).toContain("seven years");
  expect((await server.json(["server", "disable", device.accountId])).warning).toContain("recovery key");
  await server.json(["server", "enable", device.accountId]);
  expect((await server.run(["server", "reset", device.accountId, "--yes", "--json"])).json.error.code).toBe("on_hold");

  const bundle = join(scratchFolder(), "bundle");
  const { publicKey } = await server.json(["server", "audit", "--out", bundle, "--from", "2026-01-01"]);
  expect((await device.json(["status"])).audit.publicKey).toBe(publicKey);
  expect(readFileSync(join(bundle, "report.html"), "utf8")).toContain("2026-114");
  expect(await auditor.json(["audit", "verify", bundle, "--key", publicKey, "--since", earlier])).toEqual({
    ok: true,
    findings: [],
  });
  appendFileSync(join(bundle, "report.html"), "All is well.");
  expect(await auditor.run(["audit", "verify", bundle, "--key", publicKey, "--json"])).toMatchObject({
    code: 1,
    json: { ok: false },
  });

  const scan = [
    "audit",
    "scan",
    "--documents",
    folder,
    "--database",
    database,
    "--path",
    server.root,
    "--path",
    device.home,
    "--json",
  ];
  expect(await auditor.run(scan)).toMatchObject({ code: 0, json: { ok: true, findings: [] } });
  const passage = "anything that one party discloses to the other for the Purpose and that a reasonable person";
  writeFileSync(join(server.root, "proxy.log.gz"), gzipSync(`GET /?q=${Buffer.from(passage).toString("base64")}`));
  const caught = await auditor.run(scan);
  expect(caught).toMatchObject({ code: 1, json: { findings: [{ where: expect.stringContaining("proxy.log.gz") }] } });
  expect(caught.stdout + caught.stderr).not.toContain("reasonable person");
  expect(existsSync(auditor.home)).toBe(false);
}, 240_000);

test("the embedded server purges when it starts, and the device then drops what it kept", async () => {
  const [device, folder] = [await machine(), scratchFolder()];
  await writeSamples(folder);
  const { conversationId } = await device.json([...READ, "--folder", folder]);
  const kept = () =>
    readdirSync(join(device.home, "vault"), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(kept().length).toBeGreaterThan(3);
  await device.run(["resume", conversationId, "--retention", "1s"]);

  await waitFor(async () => (await device.json(["conversations"])).length === 0);
  // Only the Receipt is left beside the keys.
  expect(
    kept()
      .map(({ parentPath }) => basename(parentPath))
      .sort(),
  ).toEqual(["gone", "vault"]);
  const bundle = join(scratchFolder(), "bundle");
  const { publicKey } = await device.json(["server", "audit", "--out", bundle]);
  expect((await device.json(["audit", "verify", bundle, "--key", publicKey])).ok).toBe(true);
}, 240_000);

test("a policy file with a mistake stops the server, naming the field", async () => {
  const host = await machine({ DATABASE_URL: await postgres().createDatabase() });
  writeFileSync(join(host.root, "policy.json"), '{"retentionSeconds": "7d"}');
  const result = await host.run(["server", "start", "--port", "0", "--json"], {
    env: { JUNIOR_POLICY: join(host.root, "policy.json") },
  });
  expect(result).toMatchObject({
    code: 1,
    json: { error: { code: "invalid_policy", message: expect.stringContaining("retentionSeconds") } },
  });
});
