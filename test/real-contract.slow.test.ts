// The main job, on a real contract, as a user of the terminal sees it.
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needTestData, scratchFolder } from "./support/environment.ts";
import { machine } from "./support/product.ts";
import { calls, mockModel } from "./support/suite.ts";

test("a review of an SEC filing ticks what is rightly cited, and flags the wrong clause, the wrong file and wrong words", async (context) => {
  const folder = scratchFolder();
  copyFileSync(needTestData(context, "cuad/contracts/012.pdf"), join(folder, "Filed.pdf"));
  writeFileSync(join(folder, "Playbook.txt"), "We never agree to a court outside our home state.");
  const found = { text: "" };
  const model = await mockModel(({ messages }) => {
    if (messages.at(-1).role === "user") {
      return calls(
        ["searchPassages", { query: "governing law", path: "Filed.pdf", limit: 1 }],
        ["readFile", { path: "Playbook.txt" }],
      );
    }
    const words = found.text
      .slice(found.text.search(/governed by/))
      .split(" ")
      .slice(0, 12)
      .join(" ")
      .replace(/\W+$/, "");
    return [
      `"${words}" (Filed.pdf, Section 9.13)`,
      `"${words}" (Filed.pdf, Section 2.1)`,
      'Filed.pdf says "never agree to a court outside our home state".',
      `"${words.replace("governed", "ruled")}" (Filed.pdf)`,
    ].join("\n\n");
  });
  const device = await machine(model.env);
  const { details } = await device.json([
    "tool",
    "searchPassages",
    "--folder",
    folder,
    "--args",
    '{"query": "governing law"}',
  ]);
  found.text = details.passages[0].text;

  const { stdout } = await device.run(["chat", "--folder", folder, "-p", "Which law governs?"]);
  const marks = stdout.split("\n").filter((line) => /found in/.test(line));
  expect(marks).toEqual([
    expect.stringMatching(/✓.*found in Filed.pdf, page 10$/),
    expect.stringMatching(/^[^✓]*wrongly cited: not in Filed.pdf, Section 2.1; found in Filed.pdf, page 10$/),
    expect.stringMatching(/^[^✓]*wrongly cited: not in Filed.pdf; found in Playbook.txt$/),
    expect.stringMatching(/^[^✓]*not found in the documents that were read$/),
  ]);
});
