// The package as it is installed, far from the checkout. The git URL installs what is committed.
import { exec, execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { writeSamples } from "@junior-sealed/agent";
import { beforeEach, expect, type TestContext, test } from "vitest";
import { pictureOf } from "../packages/documents/src/test-support/pdf-sample.ts";
import { ROOT } from "../scripts/build.js";
import { needProgram, scratchFolder, skipOrFail } from "./support/environment.ts";
import { machine, teamServer } from "./support/product.ts";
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
  writeFileSync(
    join(folder, "Scan.png"),
    pictureOf({ words: "The premises are at\n18720 Oxnard Street" }).toBuffer("image/png"),
  );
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
  expect(model.requests[1].body).toMatch(/18720 Oxnard Street.*tracked change/s);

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

test("the server's image carries no OCR, canvas or Word engine, and serves", async () => {
  // No Docker engine is needed to follow the Dockerfile's one build step on the files that it copies.
  const folder = scratchFolder();
  const copied = readFileSync(join(ROOT, ".dockerignore"), "utf8").match(/(?<=^!).+/gm) as string[];
  const filter = (path: string) => !/node_modules$|test-support$|\.test\.ts$/.test(path);
  for (const name of copied) cpSync(join(ROOT, name), join(folder, name), { recursive: true, filter });
  const step = /^RUN (npm (?:.*\\\n)*.*)/m.exec(readFileSync(join(ROOT, "Dockerfile"), "utf8"))?.[1] as string;
  const env = { ...process.env, npm_config_prefer_offline: "true", npm_config_audit: "false" };
  await promisify(exec)(step, { cwd: folder, env, maxBuffer: 2 ** 26 });
  for (const name of ["apps", "packages"]) rmSync(join(folder, name), { recursive: true });

  const installed = globSync("node_modules/{*,@*/*}/package.json", { cwd: folder });
  expect(installed).toContain("node_modules/hono/package.json");
  expect(installed.filter((path) => /tesseract|canvas|docxodus|electron/.test(path))).toEqual([]);
  const server = await teamServer({}, [process.execPath, join(folder, "dist/lib/junior-sealed.js")]);
  expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
  expect(await server.json(["server", "invite", "counsel@example.com"])).toHaveProperty("code");
}, 600_000);

test("installed from a git URL, it runs a review and serves the UI", async (context) => {
  needProgram(context, "git");
  if (!existsSync(join(ROOT, ".git"))) skipOrFail(context, "This is not a git checkout");
  expect(await reviewAndServe([await install(`git+${pathToFileURL(ROOT)}`)])).not.toContain("unsupported");
}, 600_000);
