import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { writeSamples } from "@junior-sealed/agent";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import { machine, waitFor } from "../support/product.ts";
import { smallPdf } from "../support/small-pdf.ts";
import { calls, inSteps, mockModel } from "../support/suite.ts";
import { windows, windowsPath } from "./test-support/wine.ts";

const NDA = "Mutual NDA.docx";
const EDIT = { path: NDA, edits: [{ oldText: "seven years", newText: "five years" }] };

// One test, since installing takes a minute.
test("the installed package works on Windows's Node", async (context) => {
  const { command, env, script } = await windows(context);
  const [folder, signals] = [scratchFolder(), scratchFolder()];
  await writeSamples(folder);
  writeFileSync(join(folder, "Lease.pdf"), smallPdf(["The rent is due quarterly, in advance."]));
  const original = readFileSync(join(folder, NDA));
  const review = inSteps(
    calls(["grep", { pattern: "quarterly", glob: ".\\*.pdf" }], ["editFile", EDIT]),
    'It says "The rent is due quarterly".',
  );
  let hold = false;
  const model = await mockModel((request) => (hold ? { text: "So far", hold: true } : review(request)));
  const home = windowsPath(join(scratchFolder(), "Junior Sealed"));
  const device = await machine({ ...env, ...model.env, JUNIOR_HOME: home }, command);
  const writable = ["--folder", windowsPath(folder), "--mode", "read-write", "--yes"];
  const tool = async (name: string, args: object) =>
    (await device.run(["tool", name, ...writable, "--args", JSON.stringify(args), "--json"])).stdout;

  // Set-up. Closing the database makes a checkpoint, which syncs folders.
  expect(await script("console.log(process.platform)")).toBe("win32\n");
  expect(await device.json(["init"])).toHaveProperty("recoveryKey");

  // A review with a tracked edit, and undo.
  const { conversationId, ...turn } = await device.json(["chat", ...writable, "-p", "Review these."]);
  expect(turn).toMatchObject({ status: "completed", quotations: [{ found: true, source: { path: "Lease.pdf" } }] });
  expect(model.requests[1].body).toMatch(/Lease\.pdf.*due quarterly.*tracked change/s);
  expect((await device.run(["extract", windowsPath(join(folder, NDA))])).stdout).toMatch(/\[inserted by [^:]+: five\]/);
  await device.json(["undo", conversationId]);
  expect(readFileSync(join(folder, NDA))).toEqual(original);

  // A kill with the database open, and a restart.
  hold = true;
  const asked = model.requests.length;
  const doomed = device.start(["chat", ...writable, "-p", "Once more."]);
  await waitFor(() => model.requests.length > asked);
  expect((await doomed.kill()).code).toBeNull();
  hold = false;
  expect(await device.json(["conversations"])).toHaveLength(2);
  expect(await device.json(["chat", "--folder", windowsPath(folder), "-p", "And again."])).toMatchObject({
    status: "completed",
  });

  // A name that Windows forbids.
  const before = readdirSync(folder);
  expect(await tool("writeFile", { path: `${NDA}:notes.txt`, content: "x" })).toContain("on Windows a name may not");
  expect(readdirSync(folder)).toEqual(before);

  // A file with no blocks and no mark of the cloud, as on a deduplicated share.
  writeFileSync(join(folder, "Archived.txt"), "");
  truncateSync(join(folder, "Archived.txt"), 100_000);
  const archived = JSON.stringify(windowsPath(join(folder, "Archived.txt")));
  expect(await script(`console.log((await import("node:fs")).statSync(${archived}).blocks)`)).toBe("0\n");
  expect(await tool("findFiles", { pattern: "Archived.txt" })).toContain("Archived.txt (100 KB)");
  rmSync(join(folder, "Archived.txt"));

  // A file with a list of its own, which a scanner holds until two seconds after the new version has appeared.
  const walled = join(folder, "Walled.docx");
  copyFileSync(join(folder, NDA), walled);
  const prelude = `
    import fs from "node:fs";
    import koffi from "koffi";
    import { setTimeout as sleep } from "node:timers/promises";
    const [path, folder, holding] = ${JSON.stringify([walled, folder, join(signals, "holding")].map(windowsPath))};
    const security = koffi.load("advapi32.dll");
    function printList() {
      const [list, size] = [Buffer.alloc(4096), Buffer.alloc(4)];
      security.func("int GetFileSecurityW(str16, uint32, void *, uint32, void *)")(path, 4, list, 4096, size);
      console.log(list.subarray(0, size.readUInt32LE()).toString("hex"));
    }`;
  const scanner = script(`${prelude}
    printList();
    const parsed = [null];
    const parse = "int ConvertStringSecurityDescriptorToSecurityDescriptorW(str16, uint32, _Out_ void **, void *)";
    security.func(parse)("D:P(A;;FA;;;S-1-5-21-0-0-0-1000)", 1, parsed, null);
    security.func("int SetFileSecurityW(str16, uint32, void *)")(path, 4, parsed[0]);
    printList();
    fs.openSync(path, "r");
    fs.writeFileSync(holding, "");
    while (!fs.readdirSync(folder).some((name) => name.endsWith(".tmp"))) await sleep(20);
    await sleep(2000);`);
  await Promise.race([scanner, waitFor(() => existsSync(join(signals, "holding")))]);
  const { ino } = statSync(walled);
  expect(await tool("editFile", { ...EDIT, path: "Walled.docx" })).toContain("tracked change");
  expect(statSync(walled).ino).not.toBe(ino);
  const [inherited, own] = (await scanner).split("\n");
  expect(own).not.toBe(inherited);
  expect(await script(`${prelude} printList();`)).toBe(`${own}\n`);
}, 1_200_000);
