import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docx } from "../../packages/local-tools/src/test-support/documents.ts";
import { isInSight, openOn } from "./test-support/reading.ts";

const LONG = { timeout: 400_000 };
const LAST = "Zenith Logistics Master Services Agreement - execution version (signed 2).docx";
const PREAMBLE = "Subject always to the other terms of this agreement and of its schedules, ".repeat(6);

test(
  "every hit can be reached under its file's name, after what was not searched, and the list follows the folder",
  LONG,
  async (context) => {
    const { app, files, folder, document } = await openOn(context, {
      "Acme.docx": docx(...Array.from({ length: 150 }, (_, index) => `Acme shall indemnify party ${index + 1}.`)),
      "Broken.docx": "PK\x03\x04 cut short",
      [`signed/${LAST}`]: docx(`${PREAMBLE}Zenith shall INDEMNIFY the Customer.`),
    });
    await app.press(app.field("Search in all files"), "Home");
    await app.page.keyboard.type("indemnify");
    await app.sees("151 matches in 2 of 2 files searched.");
    expect(await files.locator(".rows").innerText()).toMatch(/^1 file not searched\s+Broken\.docx/);
    const name = files.getByText(LAST, { exact: true });
    expect(await name.evaluate((own) => own.scrollWidth <= own.clientWidth), "the name is not cut short").toBe(true);
    const phrase = files.locator("mark", { hasText: /INDEMNIFY/ });
    const isShown = await phrase.evaluate(
      (own) => own.getBoundingClientRect().bottom <= own.parentElement.getBoundingClientRect().bottom + 1,
    );
    expect(isShown, "the phrase is seen even at the end of a long clause").toBe(true);
    await app.inspect("hits");

    await app.press(app.button("Show 100 more of 147"));
    await app.page.keyboard.press("Enter");
    await expect.poll(() => files.locator(".hit mark").count(), { timeout: 60_000 }).toBe(151);
    await app.click(/^Acme\.docx clause 150/);
    expect(await document.locator("p:has(mark)").innerText()).toContain("party 150.");
    await expect.poll(() => isInSight(document.locator("mark"))).toBe(true);
    await app.press(app.button("Back to files"));
    expect(await app.page.locator(":focus").innerText(), "she is back where she was").toContain("party 150.");

    writeFileSync(join(folder, "New.txt"), "We indemnify nobody.");
    await app.sees("152 matches in 3 of 3 files searched.");
    writeFileSync(join(folder, "Acme.docx"), docx("Acme shall indemnify everyone."));
    rmSync(join(folder, "Broken.docx"));
    renameSync(join(folder, "New.txt"), join(folder, "Renamed.txt"));
    await app.sees("3 matches in 3 of 3 files searched.");
    await app.button(/^Renamed\.txt .*nobody/).waitFor();
    await app.sees("everyone");
    expect(await files.innerText()).not.toMatch(/not searched|New\.txt|party/);

    await app.field("Search in all files").fill("who indemnifies customers");
    await app.sees("No match in 3 files searched.");
    await app.press(app.page.getByRole("tab", { name: "Exact words" }), "ArrowRight");
    await app.sees("A file that is not listed may still have such a clause.");
    expect(await files.locator(".file-name strong").first().innerText()).toBe(LAST);
    await app.inspect("by-meaning");
    await app.press(files.locator(".hit").first());
    expect(await document.locator("mark").innerText()).toContain("Zenith shall INDEMNIFY");
    expect(app.errors).toEqual([]);
  },
);
