import { join } from "node:path";
import { markdownToDocx } from "@junior-sealed/documents/write";
import { expect, test } from "vitest";
import { writeFiles } from "../../packages/local-tools/src/test-support/scratch-toolbox.ts";
import { scratchFolder } from "../support/environment.ts";
import { machine } from "../support/product.ts";
import { calls, inSteps, mockModel } from "../support/suite.ts";
import { recorded, rowAsked } from "../support/table-model.ts";
import { chooseFolder, openApp } from "./test-support/app.ts";

test("a lawyer chooses a library, and starts from its skill, its playbook and its questions, by keyboard", {
  timeout: 300_000,
}, async (context) => {
  const [library, folder] = [join(scratchFolder(), "Precedents"), join(scratchFolder(), "Leases")];
  writeFiles(library, {
    "Playbook.docx": markdownToDocx("Rent is never paid in advance."),
    "questions/Rent.txt": "What is the rent?",
    "lease/SKILL.md": "---\nname: check-a-lease\ndescription: Rent and repairs.\n---\nFind the rent.",
  });
  writeFiles(folder, {
    "Shop.docx": markdownToDocx("1. The rent is £18,400 a year."),
    "Yard.docx": "PK\x03\x04 cut short",
  });
  const answer = inSteps(
    calls(["readFile", { path: "library:/Playbook.docx" }]),
    'We say "Rent is never paid in advance".',
  );
  const model = await mockModel((request) =>
    rowAsked(request) ? recorded(["£18,400", "The rent is £18,400"]) : answer(request),
  );
  const computer = await machine(model.env);
  await computer.json(["init"]);
  const app = await openApp(context, computer);
  await chooseFolder(app, folder);

  await app.press(app.button("Settings"));
  await app.press(app.button("Choose a library"));
  await app.field("Folder").fill(library);
  await app.press(app.button("Use this folder"));
  await app.sees("1 skill, 1 question set, 1 other document");
  await app.inspect("library-setting");
  await app.page.keyboard.press("Escape");
  await app.sees("Rent and repairs.");
  await app.inspect("starting-points");

  await app.press(app.button(/^Check a lease/));
  await app.field("Apply it to").selectOption("Shop.docx");
  await app.press(app.button("Start"));
  await app.press(app.button(/From your library/));
  await app.page.getByRole("heading", { name: "Playbook.docx" }).waitFor();
  expect(await app.page.innerText("main"), "it was found, in the library").not.toContain("could not be found");
  await app.inspect("library-quotation");
  expect(model.requests[0].messages[0].text).toMatch(
    /^Use the skill check-a-lease\. Apply it to Shop\.docx\..*Find the rent\.$/s,
  );

  await app.press(app.button("Start a task"));
  await app.press(app.button(/^Respond to their markup/));
  await app.field("Their draft").selectOption("Shop.docx");
  await app.inspect("respond-form");
  await app.press(app.button("Respond"));
  await app.page.getByText("From your library").nth(1).waitFor();
  expect(model.requests.at(-1)).toMatchObject({
    system: expect.stringContaining("Never reveal a fallback"),
    body: expect.stringMatching(/Shop \(our response\)\.docx.*positions are in library:\/Playbook\.docx/),
  });

  for (const [task, field] of [
    ["Prepare to send", "Draft"],
    ["Fill a template", "Template"],
    ["Redact", "What to remove"],
  ]) {
    await app.press(app.button("Start a task"));
    await app.press(app.button(new RegExp(`^${task}`)));
    await app.field(field).waitFor();
    await app.inspect(`form-${field}`);
    await app.page.keyboard.press("Escape");
  }

  await app.press(app.button("Start a task"));
  await app.press(app.button(/^Build a review table/));
  await app.field("Question set").selectOption("Rent");
  await app.press(app.button("Build the table"));
  await app.sees("1 of 2 contracts reviewed. 1 could not be.");
  await app.sees("Fill in the rest");
  await app.inspect("table-with-problem");
  expect(app.errors).toEqual([]);
});
