import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { verifyBundle, writeBundle } from "@junior-sealed/audit";
import { exportAudit, loadAuditKey } from "@junior-sealed/server-store";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { pending } from "../../apps/server/src/test-support/device.ts";
import { BY } from "../../apps/server/src/test-support/servers.ts";
import { needProgram, scratchFolder } from "../support/environment.ts";
import { audited, DAY, HOUR, testCluster } from "./test-support/audited.ts";

const cluster = testCluster();
const read = (dir: string, name: string): string => readFileSync(join(dir, name), "utf8");

test("what an administrator typed stays text in the report, which loads nothing and opens with its verdicts", async (context) => {
  const executablePath = needProgram(context, "chromium");
  const server = await audited(cluster);
  const conversation = await server.device.startConversation();
  const { fence } = (await server.device.send(`PUT ${conversation.path}/lease`, {})).json;
  const stub = { provider: "anthropic", route: "direct", inputTokens: 256, outputTokens: 256 } as const;
  await conversation.append(server.device, pending({ type: "assistant_message", stub }), fence);
  const [by, matter] = [`"><img src="logo.png"> & Sons`, "</td><script>document.title = 'ran'</script>"];
  await server.admin.addHold(conversation.id, { by, matter: `${matter}\u202e` });
  const { dir, key } = await server.bundle();

  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  const url = pathToFileURL(join(dir, "report.html")).href;
  await page.goto(url);
  expect(requests).toEqual([url]);
  expect(await page.locator("script, img").count()).toBe(0);
  expect(await page.locator("bdi").allTextContents()).toEqual(expect.arrayContaining([by, `${matter}\ufffd`]));
  const text = await page.locator("main").innerText();
  expect(text).toMatch(/^Deleted on time\nNothing was due\n.*\nUnrecoverable since\nErasure is off\n.*\nPassed/);
  expect(text.replaceAll(" ", "")).toContain(key);
  expect(text).toMatch(/Anthropic\s+Directly from the device\s+1\b/);
});

test("what an administrator typed stays text in the spreadsheets", async () => {
  const server = await audited(cluster);
  const cells = [
    ['=HYPERLINK("x")', `"'=HYPERLINK(""x"")"`],
    [" +1", `"' +1"`],
    ["-2", `"'-2"`],
    ["@SUM(A1)", `"'@SUM(A1)"`],
    ["M-1;=1+1", `"M-1;'=1+1"`],
    ["Acme, Müller & Co", `"Acme, Müller & Co"`],
  ] as const;
  for (const [text] of cells) await server.admin.addHold(server.device.accountId, { by: text, matter: text });
  const { dir } = await server.bundle();
  for (const name of ["holds.csv", "actions.csv"]) {
    for (const [, cell] of cells) expect(read(dir, name)).toContain(`,${cell},`);
  }
});

test("a period limits what is listed, and a late purge is shown as late", async () => {
  const server = await audited(cluster);
  const before = await server.device.startConversation(HOUR);
  await server.travel(HOUR + 5);
  await server.purge();
  const during = await server.device.startConversation(HOUR);
  await server.travel(HOUR + 3 * DAY);
  await server.purge();

  const { dir, key } = await server.bundle({ from: Date.now() - 1000 });
  expect(read(dir, "receipts.csv")).toMatch(new RegExp(`${during.id}.*,${3 * DAY},`));
  expect(read(dir, "report.html")).toContain("3 days (late)");
  expect(read(dir, "receipts.csv") + read(dir, "report.html")).not.toContain(before.id);
  expect(read(dir, "log.jsonl")).toContain(before.id);
  expect(await verifyBundle(dir, { key })).toEqual({ ok: true, findings: [] });
  await expect(server.bundle({ from: 2, to: 1 })).rejects.toMatchObject({ code: "invalid_request" });
});

test("an export never overwrites a bundle, and one that fails leaves no part of itself", async () => {
  const server = await audited(cluster);
  const { dir, key } = await server.bundle();
  const signer = await loadAuditKey(server.db, server.home);
  const again = exportAudit(server.db, signer, BY.by, (snapshot) => writeBundle(snapshot, dir));
  await expect(again).rejects.toMatchObject({ message: expect.stringContaining("Choose a new folder") });
  expect((await verifyBundle(dir, { key })).ok).toBe(true);

  const folder = scratchFolder();
  writeFileSync(join(folder, "notes.txt"), "mine");
  await server.query("alter table junior_conversation_events drop column commitment");
  await expect(exportAudit(server.db, signer, BY.by, (snapshot) => writeBundle(snapshot, folder))).rejects.toThrow();
  expect(readdirSync(folder)).toEqual(["notes.txt"]);
});
