// What the reader draws, and what is typed in it, is left nowhere on the disk.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { at, pdfOf } from "../../packages/documents/src/test-support/pdf-sample.ts";
import { docx } from "../../packages/local-tools/src/test-support/documents.ts";
import { scratchFolder } from "../support/environment.ts";
import { findLeaks } from "../support/leaks.ts";
import { PASSPHRASE } from "../support/quick-vault.ts";
import { openApp } from "./test-support/app.ts";
import { highlightsOn, openOn } from "./test-support/reading.ts";

const PRINTED = "The Marrowgate royalty is nine per cent.";
const SCANNED = "The Pennywhistle deposit is kept.";
const DRAFT = "An unsent question about Marrowgate";
const REPLY = "A half-written reply about Thistledown";

/** The scanner takes strings, so a picture is known by stretches of its packed pixels that happen to be ASCII. */
function fingerprintsOf(png: Buffer): string[] {
  const pixels = png.subarray(png.indexOf("IDAT") + 4, -16).map((byte) => Math.min(byte, 0x80));
  const stretches = Buffer.from(pixels).toString("latin1").split("\x80");
  return stretches.filter((stretch) => new Set(stretch).size >= 9).slice(0, 3);
}

test("drawn pages leave no copy, and a half-written reply outlives a lock and a restart, sealed", {
  timeout: 400_000,
}, async (context) => {
  const lines = Array.from({ length: 30 }, (_, line) => at(72 + line, 660 - 17 * line, `Term ${line * 37} is usual.`));
  const { app, computer } = await openOn(context, {
    "Licence.pdf": pdfOf({ content: at(72, 700, PRINTED) + lines.join("") }),
    "Signed scan.pdf": pdfOf({ content: "", scan: { words: SCANNED } }),
    "Noted.docx": docx("The fee is fixed.{#Is tax included?}"),
  });
  // The page reads each answer as a stream, which the browser does not keep, so the test asks for it again.
  const drawings: { url: string; headers: Record<string, string>; body: string }[] = [];
  app.page.on("request", (request) => {
    const [url, headers, body] = [request.url(), request.headers(), request.postData()];
    if (url.endsWith("/drawPage")) drawings.push({ url, headers, body });
  });
  await app.field("What may be done in the folder").selectOption("read-write");
  await app.field("Message").fill(DRAFT);
  for (const [name, words] of [
    ["Licence.pdf", "Marrowgate royalty"],
    ["Signed scan.pdf", "Pennywhistle deposit"],
  ]) {
    await app.click(name);
    await app.field("Find in this document").fill(words);
    expect(await highlightsOn(app, 1)).toHaveLength(1);
    await app.click("Back to files");
  }
  const pictures: Buffer[] = [];
  for (const drawing of drawings.splice(0)) {
    const answer = await app.page.evaluate(
      async ({ url, ...request }) => (await fetch(url, { method: "POST", cache: "no-store", ...request })).text(),
      drawing,
    );
    pictures.push(Buffer.from(JSON.parse(answer.trim().split("\n").at(-1)).result.png, "base64"));
  }
  expect(pictures.length).toBeGreaterThanOrEqual(2);

  await app.click("Noted.docx");
  await app.click(/^Reply: /);
  await app.field("Your reply").pressSequentially(REPLY);
  await app.page.keyboard.press("Control+Shift+L");
  await app.field("Passphrase").waitFor();
  expect(await app.page.locator("canvas").count()).toBe(0);
  expect(await app.page.content()).not.toMatch(/Marrowgate|Thistledown/);
  await app.field("Passphrase").fill(PASSPHRASE);
  await app.page.keyboard.press("Enter");
  await app.hasTyped(DRAFT);
  const stored = await app.page.evaluate(async () =>
    JSON.stringify([{ ...localStorage }, { ...sessionStorage }, await indexedDB.databases(), await caches.keys()]),
  );
  await app.quit();

  const fingerprints = pictures.map(fingerprintsOf);
  for (const [index, png] of pictures.entries()) {
    for (const copy of [png, png.toString("base64")]) {
      const planted = join(scratchFolder(), "copy");
      writeFileSync(planted, copy);
      expect(findLeaks(fingerprints[index], { paths: [planted] }), "a copy would be found").not.toEqual([]);
    }
  }
  const secrets = [...fingerprints.flat(), PRINTED, "Marrowgate", "Pennywhistle", "Thistledown", "Signed scan"];
  const { stdout, stderr } = app.process.output;
  const texts = { stored, output: stdout + stderr, addresses: app.requests.join() };
  expect(findLeaks(secrets, { paths: [computer.root], texts })).toEqual([]);

  const again = await openApp(context, computer);
  await again.page.locator(".sidebar .row").first().click();
  await again.click("Noted.docx");
  expect(await again.field("Your reply").inputValue()).toBe(REPLY);
  await again.click(/^Cancel: /);
  await again.click("Back to files");
  await again.click("Noted.docx");
  await again.button(/^Reply: /).waitFor();
  expect([...app.errors, ...again.errors]).toEqual([]);
});
