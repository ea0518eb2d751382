// The package as it is installed, far from the checkout. The git URL installs what is committed.
import { execFile, execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { writeSamples } from "@junior-sealed/agent";
import { beforeEach, expect, type TestContext, test } from "vitest";
import { ROOT } from "../scripts/build.js";
import { findTestData, needProgram, scratchFolder, skipOrFail } from "./support/environment.ts";
import { machine } from "./support/product.ts";
import { smallPdf } from "./support/small-pdf.ts";
import { calls, inSteps, mockModel } from "./support/suite.ts";

const npm = (cwd: string, ...args: string[]) =>
  promisify(execFile)("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], { cwd, maxBuffer: 2 ** 26 });

beforeEach((context) => {
  if (process.platform === "win32")
    context.skip("It starts npm and the command as Unix does. workplace/windows.slow.test.ts installs for Windows");
});

async function install(spec: string): Promise<string> {
  const folder = scratchFolder();
  writeFileSync(join(folder, "package.json"), "{}");
  await npm(folder, "install", spec);
  return join(folder, "node_modules", ".bin", "junior-sealed");
}

function findNode20(context: TestContext): string {
  const nodes = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "node"));
  const found = nodes.find(
    (node) => existsSync(node) && execFileSync(node, ["--version"], { encoding: "utf8" }).startsWith("v20."),
  );
  return found ?? skipOrFail(context, "Node 20 is not on the PATH");
}

/** Needs the migrations, each kind of worker, the PDF and OCR data, and the built UI. Returns standard error. */
async function reviewAndServe(command: string[]): Promise<string> {
  const folder = scratchFolder();
  await writeSamples(folder);
  writeFileSync(join(folder, "Lease.pdf"), smallPdf(["The rent is due quarterly, in advance."]));
  const scan = findTestData("corpus", "formats", "scan-ccitt.pdf");
  if (scan) copyFileSync(scan, join(folder, "Scan.pdf"));
  const edit = { path: "Mutual NDA.docx", edits: [{ oldText: "seven years", newText: "five years" }] };
  const model = await mockModel(
    inSteps(
      calls(["grep", { pattern: "quarterly|Oxnard" }], ["editFile", edit]),
      'It says "The rent is due quarterly".',
    ),
  );
  const device = await machine(model.env, command);

  const review = await device.run([
    "chat",
    "--folder",
    folder,
    "--mode",
    "read-write",
    "--yes",
    "-p",
    "Review these.",
    "--json",
  ]);
  expect(review.json).toMatchObject({
    status: "completed",
    quotations: [{ found: true, source: { path: "Lease.pdf" } }],
  });
  expect(model.requests[1].body).toMatch(scan ? /18720 Oxnard Street.*tracked change/s : /tracked change/);

  const ui = device.start(["ui", "--no-open", "--json"]);
  const { url } = await ui.firstLine();
  const page = await (await fetch(new URL("/", url))).text();
  const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)?.[1] as string, url));
  expect([script.status, script.headers.get("content-type")]).toEqual([200, expect.stringContaining("javascript")]);
  expect((await ui.kill("SIGTERM")).code).toBe(0);
  return review.stderr;
}

test("installed from npm pack, it runs a review and serves the UI on Node 20, with a warning", async (context) => {
  const node20 = findNode20(context);
  const folder = scratchFolder();
  await npm(ROOT, "pack", "--pack-destination", folder);
  const { name, version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const bin = await install(join(folder, `${name}-${version}.tgz`));

  expect(await reviewAndServe([node20, bin])).toMatch(/Node 20\.\S+ is unsupported/);
}, 600_000);

test("installed from a git URL, it runs a review and serves the UI", async (context) => {
  needProgram(context, "git");
  if (!existsSync(join(ROOT, ".git"))) skipOrFail(context, "This is not a git checkout");
  expect(await reviewAndServe([await install(`git+${pathToFileURL(ROOT)}`)])).not.toContain("unsupported");
}, 600_000);
