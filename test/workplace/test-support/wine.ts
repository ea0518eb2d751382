// The installed package on Windows's own Node, under Wine.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { onTestFinished, type TestContext } from "vitest";
import { ROOT } from "../../../scripts/build.js";
import { needProgram, scratchFolder, skipOrFail } from "../../support/environment.ts";

const WINDOWS_NODE = join(ROOT, ".toolchain-windows", "node.exe");
const run = promisify(execFile);

export const windowsPath = (path: string): string => `Z:${path.replaceAll("/", "\\")}`;

export interface Windows {
  /** For `machine`: the command line of the product, and the settings that Wine needs. */
  command: string[];
  env: NodeJS.ProcessEnv;
  /** Runs a module that can import the package's dependencies, and gives what it printed. */
  script(source: string): Promise<string>;
}

async function installForWindows(folder: string): Promise<void> {
  const npm = (cwd: string, ...args: string[]) =>
    run("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], { cwd, maxBuffer: 2 ** 26 });
  const { name, version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  await npm(ROOT, "pack", "--pack-destination", folder);
  writeFileSync(join(folder, "package.json"), "{}");
  await npm(folder, "install", "--os=win32", "--cpu=x64", "--ignore-scripts", `./${name}-${version}.tgz`);
}

export async function windows(context: TestContext): Promise<Windows> {
  const wine = needProgram(context, "wine");
  if (!existsSync(WINDOWS_NODE)) skipOrFail(context, "Windows's Node is not in .toolchain-windows: see .ci/run");
  const folder = scratchFolder();
  const own = { WINEPREFIX: join(folder, "wine"), WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml=" };
  const env = { PATH: process.env.PATH, HOME: folder, ...own };
  // It ends the processes of this prefix alone.
  onTestFinished(() =>
    run("wineserver", ["--kill"], { env }).then(
      () => {},
      () => {},
    ),
  );
  mkdirSync(own.WINEPREFIX);
  await Promise.all([installForWindows(folder), run(wine, ["winecfg", "-v", "win10"], { env })]);

  const preload = pathToFileURL(join(import.meta.dirname, "wine-preload.js")).href.replace("file://", "file:///Z:");
  const node = [join(import.meta.dirname, "wine-pipes.sh"), wine, WINDOWS_NODE, "--liftoff-only", "--import", preload];
  let scripts = 0;
  return {
    command: [...node, windowsPath(join(folder, "node_modules/junior-sealed/dist/lib/junior-sealed.js"))],
    env: own,
    async script(source) {
      const path = join(folder, `script-${++scripts}.mjs`);
      writeFileSync(path, source);
      return (await run(node[0], [...node.slice(1), windowsPath(path)], { env })).stdout;
    },
  };
}
