// Builds a released commit. The benchmarks use this too, so it does not import the test runner.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../scripts/build.js";

/** Add a line at each release. */
export const RELEASES = [{ version: "0.1.0", commit: "c3e71a1" }];
export type Release = (typeof RELEASES)[number];

export const missingCommit = ({ commit }: Release): string =>
  `This checkout lacks the released commit ${commit}. Fetch the whole history.`;

/**
 * The path of the release's script, or undefined when this checkout lacks the commit. It is built on first use from its
 * own commit and lock file, and kept in `.releases/`.
 */
export function buildRelease({ commit }: Release): string | undefined {
  const folder = join(ROOT, ".releases", commit);
  if (!existsSync(folder)) {
    const draft = `${folder}-${process.pid}`;
    mkdirSync(draft, { recursive: true });
    const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: draft, stdio: "pipe" });
    try {
      try {
        run("git", "-C", ROOT, "archive", `--output=${join(draft, "source.tar")}`, commit);
      } catch {
        return undefined;
      }
      run("tar", "--extract", "--file", "source.tar");
      run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline");
      run(process.execPath, "scripts/build.js");
      if (!existsSync(folder)) renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return join(folder, "dist/lib/junior-sealed.js");
}
