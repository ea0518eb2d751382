import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { extractDocument } from "@junior-sealed/documents";
import { markdownToDocx } from "@junior-sealed/documents/write";
import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { paragraph, run, tracked, wordFile } from "../../packages/documents/src/formats/docx/test-support/word-file.ts";
import { at, column, pdfOf } from "../../packages/documents/src/test-support/pdf-sample.ts";
import { docx } from "../../packages/local-tools/src/test-support/documents.ts";
import { writeFiles } from "../../packages/local-tools/src/test-support/scratch-toolbox.ts";
import { needTestData, scratchFolder } from "../support/environment.ts";
import { machine, waitFor } from "../support/product.ts";
import { calls, inSteps, mockModel } from "../support/suite.ts";
import { openApp } from "./test-support/app.ts";
import { drawnPage, highlightsOn, isInSight, openOn } from "./test-support/reading.ts";

const LONG = { timeout: 400_000 };
const SOON = { timeout: 60_000 };
const reading = (...paths: string[]) => calls(...paths.map((path): [string, unknown] => ["readFile", { path }]));

const TOPICS = ["Rent", "Repairs", "Insurance", "Notices", "Assignment", "Termination"];
const LEASE = pdfOf(
  ...Array.from({ length: 60 }, (_, index) => ({
    content:
      at(72, 700, `${index + 1}. ${TOPICS[index % TOPICS.length]}`, "B") +
      at(72, 670, `The Landlord shall keep building ${"ABCDEFG"[index % 7]} insured for ${index + 101} weeks.`) +
      (index === 44
        ? column(72, 200, ["The Tenant may end this lease on giving", "nine months of written notice."]).join("")
        : ""),
  })),
);

test(
  "a quotation opens the real page of a PDF or a scan with its words highlighted, and wins over Find",
  LONG,
  async (context) => {
    const model = await mockModel(
      inSteps(
        reading("Lease.pdf", "Scan.pdf"),
        'The lease says "may end this lease on giving nine months". The scan says "The deposit is never returned".',
      ),
    );
    const scan = pdfOf({ content: "", scan: { words: "Rent is due every quarter.\nThe deposit is never returned." } });
    const { app, document } = await openOn(context, { "Lease.pdf": LEASE, "Scan.pdf": scan }, model.env);
    const quotation = app.button(/^Quotation found in Lease\.pdf/);
    await app.ask("How can we leave?");
    await app.press(quotation);

    // The lines stand 200 and 188 points from the foot of a page that is 792 high.
    const [first, second, ...others] = await highlightsOn(app, 45);
    expect(others).toEqual([]);
    expect([first.top < 590 && first.bottom > 590, second.top < 602 && second.bottom > 602]).toEqual([true, true]);
    expect(first.left, "it starts after “The Tenant”").toBeGreaterThan(115);
    expect(second.right, "it ends before “of written notice”").toBeLessThan(135);
    expect(Math.min(first.ink, second.ink)).toBeGreaterThan(0.03);
    await expect.poll(() => isInSight(document.locator("rect").first())).toBe(true);
    expect(await document.locator("canvas").count(), "only nearby pages are drawn").toBeLessThan(6);
    await app.sees("of 60");
    await app.inspect("pdf-page");

    await app.field("Find in this document").fill("for 103 weeks");
    expect(await highlightsOn(app, 3)).toHaveLength(1);
    await quotation.click();
    expect(await highlightsOn(app, 45)).toHaveLength(2);

    await app.press(app.page.getByRole("tab", { name: "Page" }), "ArrowRight");
    const marked = async (): Promise<string> =>
      (await document.locator("mark").allInnerTexts()).join("").replace(/\s+/g, " ");
    await expect.poll(marked, SOON).toBe("may end this lease on giving nine months");
    await expect.poll(() => isInSight(document.locator("mark").first())).toBe(true);
    await app.press(app.field("Find in this document"));
    await expect.poll(marked).toBe("for 103 weeks");
    await quotation.click();
    await expect.poll(marked).toBe("may end this lease on giving nine months");
    await app.inspect("pdf-text");

    await app.press(app.page.getByRole("tab", { name: "Text" }), "ArrowLeft");
    await app.press(app.button("Outline"));
    await app.button("21. Insurance").waitFor();
    await app.inspect("pdf-outline");
    await app.press(app.button("21. Insurance"));
    expect((await highlightsOn(app, 21))[0].bottom).toBeLessThan(100);
    await app.field("Page number").fill("60");
    await app.page.keyboard.press("Enter");
    expect(await isInSight(drawnPage(app, 60))).toBe(true);

    await app.click(/^Quotation found in Scan\.pdf/);
    await app.page.getByRole("heading", { name: "Scan.pdf" }).waitFor();
    const lines = await highlightsOn(app, 1);
    expect(lines.map(({ top, bottom, ink }) => top > 102 && bottom < 124 && ink > 0.03)).toEqual([true]);
    await app.inspect("scan-page");
    expect(app.errors).toEqual([]);
  },
);

test(
  "a Word file has its tables, headings and emphasis, an outline however long it is, and opens in Word",
  LONG,
  async (context) => {
    const parts = Array.from({ length: 300 }, (_, part) => [
      `## Part ${part + 1}`,
      ...Array.from({ length: 9 }, (_, line) => `Duty ${part + 1}-${line} binds the Supplier.`),
    ]);
    const opening =
      "# Supply terms\n\nFees are **never** *waived*.\n\n| Item | Price |\n| - | - |\n| Bolts \\| nuts | 40 |";
    const programs = scratchFolder();
    const opened = join(programs, "opened");
    for (const name of ["xdg-open", "open"])
      writeFileSync(join(programs, name), `#!/bin/sh\necho "$@$JUNIOR_PASSPHRASE" > '${opened}'`, { mode: 0o755 });
    const { app, document, folder } = await openOn(
      context,
      { "Supply terms.docx": markdownToDocx([opening, ...parts.flat()].join("\n\n")), "Trap.docx": "#!/bin/sh\necho" },
      { PATH: `${programs}:${process.env.PATH}` },
    );
    writeFileSync(opened, "");
    await app.press(app.button("Supply terms.docx"));
    const style = (words: string, property: string): Promise<string> =>
      document.getByText(words, { exact: true }).evaluate((own, name) => getComputedStyle(own)[name], property);
    expect([await style("never", "fontWeight"), await style("waived", "fontStyle")]).toEqual(["700", "italic"]);
    expect(await document.getByRole("cell").allInnerTexts()).toEqual(["Item", "Price", "Bolts | nuts", "40"]);
    expect(await document.getByRole("heading").first().innerText()).toBe("Supply terms");
    expect(await document.locator("p").count(), "what is far away is not drawn yet").toBeLessThan(400);
    await app.inspect("word");

    await app.press(app.button("Outline"));
    await app.press(app.button("Part 1"), "End");
    await app.page.keyboard.press("Enter");
    await expect.poll(() => isInSight(document.getByRole("heading", { name: "Part 300" }))).toBe(true);
    await app.field("Find in this document").fill("Duty 150-4");
    await expect.poll(() => isInSight(document.locator("mark", { hasText: "Duty 150-4" })), SOON).toBe(true);

    await app.press(app.button("Open in Word"));
    await expect.poll(() => readFileSync(opened, "utf8")).toBe(`${realpathSync(folder)}/Supply terms.docx\n`);
    await app.press(app.button("Show in folder"));
    await expect.poll(() => readFileSync(opened, "utf8")).toMatch(/Matter\n$|^-R /);
    await app.click("Back to files");
    await app.click("Trap.docx");
    await app.click("Open in Word");
    await app.sees("so it was not opened");
    expect(readFileSync(opened, "utf8")).not.toContain("Trap");
    expect(app.errors).toEqual([]);
  },
);

test(
  "with no model and no mouse she answers one change, all of an author's and a comment, and undoes it",
  LONG,
  async (context) => {
    const swap = (author: string, before: string, old: string, now: string): string =>
      paragraph(run(before) + tracked("del", author, old) + tracked("ins", author, now) + run("."));
    const draft = wordFile(
      swap("Seller", "Payment is due in days numbering ", "sixty", "ten") +
        swap("Seller", "The cap is ", "double", "half") +
        swap("Seller", "The law is that of ", "England", "Texas") +
        swap("Lender", "Interest is ", "fixed", "floating"),
    );
    const { app, document, folder } = await openOn(context, {
      "Draft.docx": draft,
      "Noted.docx": docx("The fee is fixed.{#Is tax included?}"),
    });
    const textOf = async (name: string): Promise<string> =>
      (await extractDocument(readFileSync(join(folder, name)), { name })).text;
    const inserted = (words: string[]) =>
      expect.poll(() => document.locator("ins").allInnerTexts(), SOON).toEqual(words);
    await app.press(app.button("Draft.docx"));
    await app.press(app.button("Changes"));
    await app.sees("To answer changes and comments, choose Edit with approval");
    expect(await app.button(/^Accept/).count()).toBe(0);

    await app.field("What may be done in the folder").selectOption("read-write");
    const accept = app.button("Accept: Replaced “double” with “half”");
    await accept.waitFor();
    const [note, words] = [await accept.boundingBox(), await document.locator("ins").nth(1).boundingBox()];
    expect(note.x, "the note is in the margin").toBeGreaterThan(words.x + words.width);
    await app.sees("4 review marks");
    await app.inspect("changes");
    await app.press(accept);
    await inserted(["ten", "Texas", "floating"]);
    expect(await textOf("Draft.docx")).toContain("The cap is half.");
    const afterOne = readFileSync(join(folder, "Draft.docx"));

    await app.press(app.button("Reject all by Seller").and(app.page.locator('[aria-disabled="false"]')));
    await inserted(["floating"]);
    expect(await textOf("Draft.docx")).toMatch(/numbering sixty\.\s+The cap is half\.\s+The law is that of England\./);
    await app.inspect("changes-answered");
    await app.press(app.button("Undo"));
    await app.press(app.button("Undo this"));
    await inserted(["ten", "Texas", "floating"]);
    expect(readFileSync(join(folder, "Draft.docx"))).toEqual(afterOne);

    await app.press(app.button("Back to files"));
    await app.press(app.button("Noted.docx"));
    await app.press(app.button(/^Reply: /).and(app.page.locator('[aria-disabled="false"]')));
    await app.page.keyboard.type("It is not.");
    await app.inspect("comment-reply");
    await app.press(app.button(/^Save reply/));
    await waitFor(async () => /reply by .*It is not\./.test(await textOf("Noted.docx")));
    await document.locator(".comment p", { hasText: "It is not." }).waitFor();
    const ready = (name: RegExp): Locator => app.button(name).and(app.page.locator('[aria-disabled="false"]'));
    await app.press(ready(/^Resolve: /));
    await waitFor(async () => /resolved/.test(await textOf("Noted.docx")));
    await app.button(/^Resolve: /).waitFor({ state: "detached" });
    await app.press(ready(/^Delete: /));
    await document.locator(".comment").waitFor({ state: "detached" });
    expect((await textOf("Noted.docx")).trim()).toMatch(/^(1\.\s+)?The fee is fixed\.$/);
    expect(app.errors).toEqual([]);
  },
);

test("a file inside an email opens from a search, and cannot be changed there", LONG, async (context) => {
  const attached = (name: string, bytes: Uint8Array): string =>
    `--b\nContent-Type: application/octet-stream\nContent-Disposition: attachment; filename="${name}"\nContent-Transfer-Encoding: base64\n\n${Buffer.from(bytes).toString("base64")}\n`;
  const mail = [
    'From: seller@example.com\nSubject: Papers\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="b"\n\n',
    "--b\nContent-Type: text/plain\n\nHere are the papers.\n",
    attached("Amendment.docx", docx("The escrow is {-held}{+released}.")),
    attached("Signed.pdf", pdfOf({ content: at(72, 700, "The escrow agent has signed.") })),
    "--b--\n",
  ].join("");
  const { app, document } = await openOn(context, { "mail.eml": mail });
  await app.field("What may be done in the folder").selectOption("read-write");
  await app.field("Search in all files").fill("escrow");
  await app.click(/^mail\.eml\/Amendment\.docx/);
  expect(await document.locator("mark").innerText()).toBe("escrow");
  await app.click("Changes");
  await app.sees("This file is inside another.");
  expect(await app.button(/^(Accept|Open in)/).count()).toBe(0);
  await app.click("Back to files");
  await app.click(/^mail\.eml\/Signed\.pdf/);
  expect(await highlightsOn(app, 1)).toHaveLength(1);

  await app.click("Back to files");
  await app.field("Search in all files").fill("");
  await app.click("mail.eml");
  await app.inspect("email");
  await app.click("Open Amendment.docx");
  expect(await document.locator("ins").innerText()).toBe("released");
});

test("a quotation from the library opens even in a Conversation that has no folder", LONG, async (context) => {
  const library = join(scratchFolder(), "Precedents");
  mkdirSync(library);
  writeFiles(library, { "Playbook.docx": docx("Rent is never paid in advance.{+ Ask the partner.}") });
  const model = await mockModel(inSteps(reading("library:/Playbook.docx"), 'We say "Rent is never paid in advance".'));
  const computer = await machine(model.env);
  await computer.json(["init"]);
  await computer.json(["chat", "--library", library, "-p", "What is our position on rent?"]);
  const app = await openApp(context, computer);
  await app.click(/^What is our position/);
  await app.click(/From your library/);
  expect(await app.page.locator(".reading mark").innerText()).toBe("Rent is never paid in advance");
  await app.click("Changes");
  await app.sees("Files in your library are never changed.");
});

test(
  "a review of an SEC filing ticks what is rightly cited, and flags the wrong clause, the wrong file and wrong words",
  LONG,
  async (context) => {
    const filed = readFileSync(needTestData(context, "cuad/contracts/012.pdf"));
    const { text } = await extractDocument(filed, { name: "Filed.pdf" });
    const clause = text.slice(text.search(/^9\.13/m));
    const words = clause
      .slice(clause.search(/governed\s+by/))
      .split(/\s+/)
      .slice(0, 12)
      .join(" ")
      .replace(/\W+$/, "");
    const review = [
      `"${words}" (Filed.pdf, Section 9.13)`,
      `"${words}" (Filed.pdf, Section 2.1)`,
      'Filed.pdf says "never agree to a court outside our home state".',
      `"${words.replace("governed", "ruled")}" (Filed.pdf)`,
    ];
    const model = await mockModel(inSteps(reading("Filed.pdf", "Playbook.txt"), review.join("\n\n")));
    const playbook = "We never agree to a court outside our home state.";
    const { app, document } = await openOn(context, { "Filed.pdf": filed, "Playbook.txt": playbook }, model.env);
    await app.ask("Which law governs?");
    await app.sees("1 quotation could not be found");
    const checks = app.page.locator(".check");
    const shown = await checks.evaluateAll((all) =>
      all.map((own) => [own.className, own.textContent.split(/^Quotation .*?: (?=Wrongly|page)/).at(-1)]),
    );
    expect(shown).toEqual([
      ["check", "page 10"],
      ["check aside", "Wrongly cited: found in Filed.pdf, page 10"],
      ["check aside", "Wrongly cited: found in Playbook.txt"],
      ["check missing", "Not found"],
    ]);

    await checks.nth(2).click();
    expect(await document.locator("mark").innerText()).toBe("never agree to a court outside our home state");
    await checks.nth(1).click();
    const lines = await highlightsOn(app, 10);
    expect(lines.length).toBeLessThanOrEqual(2);
    expect(Math.min(...lines.map(({ ink }) => ink))).toBeGreaterThan(0.02);
    await expect.poll(() => app.field("Page number").inputValue(), SOON).toBe("10");
    await app.inspect("filing");
    await app.page.getByRole("tab", { name: "Text" }).click();
    expect(await document.locator("p:has(mark)").innerText()).toMatch(/^9\.13\s/);
  },
);
