import { escapePattern } from "@junior-sealed/documents/text";
import { JuniorError } from "@junior-sealed/protocol";
import type { Entry } from "../folder/list-entries.ts";
import { runPattern } from "./run-pattern.ts";

/**
 * The entries under `start` that match `glob`, and any obstacle that may hide some that do. Case and Unicode form
 * are ignored. A glob with no `/` is matched against file names, at any depth.
 */
export async function filterByGlob(
  entries: Entry[],
  { glob, start, signal }: { glob: string; start: string; signal?: AbortSignal },
): Promise<Entry[]> {
  const negated = /^!(?!\()./.test(glob);
  const typed = glob.slice(negated ? 1 : 0).normalize();
  const results: boolean[][] = [];
  // A backslash may escape a sign or, as Windows writes paths, end a folder's name. Both readings are tried.
  for (const reading of new Set([typed, typed.replace(/\\+/g, "/")])) {
    const wanted = reading.replace(/^\.\//, "");
    const pattern = await compileGlob(wanted);
    const match = (nameOf: (path: string) => string): Promise<boolean[]> =>
      runPattern("matchNames", { names: entries.map(({ path }) => nameOf(path).normalize()), pattern }, signal);
    if (!wanted.includes("/")) results.push(await match((path) => path.slice(path.lastIndexOf("/") + 1)));
    else {
      results.push(await match((path) => path));
      results.push(await match((path) => (start === "." ? path : path.slice(start.length + 1))));
    }
  }
  return entries.filter(
    (entry, index) => ("problem" in entry && entry.mayHoldFiles) || results.some((result) => result[index]) !== negated,
  );
}

async function compileGlob(glob: string): Promise<RegExp> {
  const { default: picomatch } = await import("picomatch");
  try {
    // In `NDA (signed).pdf` the parentheses are part of the name; only `@(a|b)` and its kin make a group.
    const plain = /[@!+](?=\()|\|/.test(glob) ? glob : glob.replace(/(?<!\\)[()]/g, "[$&]");
    const { source } = picomatch.makeRe(plain, { dot: true, windows: false, debug: true, literalBrackets: false });
    return new RegExp(`${source}|^${escapePattern(glob)}$`, "is");
  } catch {
    throw new JuniorError("invalid_arguments", "The glob is not valid. Use one such as *.docx or Leases/**/*.pdf.");
  }
}
