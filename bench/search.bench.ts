// What `grep` costs over a folder of contracts, beside the usual tools on the same cores.
//
// The folder holds copies of the corpus's DOCX and PDF contracts (no scans), 50 to a subfolder. The cache goes by path,
// so no copy gains from another. The search is for one phrase, ignoring case, and every side must find it in the
// same number of files.
//
// Cold: a new process with an empty sealed cache, timed from outside, against pandoc or pdftotext piped to rg for each
// file, as many at a time as there are cores. Each runs once, since the baseline takes minutes. Our process is built as
// the product is, since from the source each of its threads would first strip the types from its modules.
// From the sealed cache: a new toolbox for each search, so every blob is read and opened. From memory: one toolbox.
// Both still check every file for changes, and run in alternating pairs against rg (its start-up included) over the
// very same text in plain files.
// A plain phrase lets grep skip the files whose sieve rules it out; the figures with no shortcut show what any other
// expression costs.
// Growth and memory: a cold search and then three from the cache, in one new process, at 5,000 files against 500.
// Real PDFs: a cold search of the CUAD contracts against pdftotext, which reads no pictures. So the files with a page
// that needs OCR are left out, and those that only have a picture among their text are kept. The two sides take five turns.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { readDocument } from "@junior-sealed/documents";
import { build } from "../scripts/build.js";
import { type Figure, median, paired, timed } from "./measure.ts";
import { type Matter, open, PHRASE, rankedSearch, search } from "./support/open-matter.ts";

/** The phrase, written so that no shortcut applies. */
const GROUPED_PHRASE = `(${PHRASE})`;
const FILES = 500;
const MANY_FILES = 5000;
const PAIRS = 21;
const COLD_PAIRS = 5;
/** Inside the checkout, so that the build finds its dependencies. */
const BUILT = join(import.meta.dirname, "..", ".builds", "search-bench");

const run = promisify(execFile);

function contractsIn(corpus: string): string[] {
  return readdirSync(corpus).filter((name) => /\.(docx|pdf)$/.test(name));
}

async function withoutScans(corpus: string): Promise<string[]> {
  const names: string[] = [];
  for (const name of contractsIn(corpus)) {
    const { body } = await readDocument(readFileSync(join(corpus, name)), { name });
    if (!body.some((block) => block.kind === "page" && block.state && block.state !== "blank")) names.push(name);
  }
  return names;
}

async function* realPdfs(folder: string, corpus: string): AsyncIterable<Figure> {
  const names = await withoutScans(corpus);
  const matter = buildMatter(folder, corpus, names.length, names);
  const pairs: { files: number; coldMs: number; peakMib: number; usualMs: number }[] = [];
  while (pairs.length < COLD_PAIRS) {
    rmSync(matter.cache, { recursive: true, force: true });
    const ours = await coldSearch(matter);
    // A search by lines misses a phrase that a line end cuts, so it may find fewer files, but never more.
    const usualMs = await timed(async () => agree(ours.files, Math.max(ours.files, await usualTools(matter))));
    pairs.push({ ...ours, usualMs });
  }
  const ratios = pairs.map(({ coldMs, usualMs }) => coldMs / usualMs);
  const middle = (side: "coldMs" | "usualMs"): string => seconds(median(pairs.map((pair) => pair[side])));
  yield {
    name: `${names.length} real PDFs cold, against pdftotext piped to rg`,
    value: median(ratios),
    atMost: 0.5,
    detail: `${middle("coldMs")} against ${middle("usualMs")}; the pairs gave ${ratios.map((ratio) => ratio.toFixed(2)).join(", ")}`,
  };
  yield {
    name: "peak memory for those PDFs",
    value: Math.max(...pairs.map(({ peakMib }) => peakMib)),
    unit: "MiB",
    atMost: 1024,
    detail: `the phrase is in ${pairs[0]?.files} of them`,
  };
}

function buildMatter(folder: string, corpus: string, count: number, contracts = contractsIn(corpus)): Matter {
  const root = join(folder, "contracts");
  const paths = Array.from({ length: count }, (_, index) => {
    const name = contracts[index % contracts.length] as string;
    const path = `deal-${Math.floor(index / 50)}/${index}-${name}`;
    mkdirSync(dirname(join(root, path)), { recursive: true });
    copyFileSync(join(corpus, name), join(root, path));
    return path;
  });
  return { root, cache: join(folder, "cache"), key: randomBytes(32).toString("hex"), paths };
}

async function coldSearch(
  { root, cache, key }: Matter,
  ranked = false,
): Promise<Record<"files" | "coldMs" | "cachedMs" | "peakMib", number>> {
  const startedAt = Date.now();
  const { stdout } = await run(process.execPath, [
    join(BUILT, "lib", "search-once.js"),
    root,
    cache,
    key,
    ranked ? "ranked" : "",
  ]);
  const { answeredAt, ...figures } = JSON.parse(stdout);
  return { ...figures, coldMs: answeredAt - startedAt };
}

async function usualTools({ root, paths }: Matter): Promise<number> {
  const queue = paths.values();
  let files = 0;
  const lane = async (): Promise<void> => {
    for (const path of queue) {
      const convert = path.endsWith(".pdf") ? 'pdftotext "$1" -' : 'pandoc --to plain --wrap none "$1"';
      const script = `set -o pipefail; ${convert} | { rg -in "$2" || test $? = 1; }`;
      if ((await run("bash", ["-c", script, "convert", path, PHRASE], { cwd: root })).stdout) files++;
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, lane));
  return files;
}

/** Writes the text of every contract to plain files, and gives rg's search of them. */
async function plainSearch(matter: Matter, folder: string): Promise<() => Promise<string>> {
  const toolbox = open(matter);
  for (const path of matter.paths) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, `${path}.txt`), (await toolbox.readDocument(path)).text);
  }
  return async () => (await run("rg", ["--null", "-in", PHRASE, folder], { maxBuffer: 2 ** 26 })).stdout;
}

function agree(ours: number, theirs: number): void {
  if (ours !== theirs) throw new Error(`We found the phrase in ${ours} files, and the baseline in ${theirs}.`);
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(2)} s`;
}

export default async function* searchBenchmark(): AsyncIterable<Figure> {
  if (!process.env.JUNIOR_TEST_DATA) {
    console.log("  skipped: JUNIOR_TEST_DATA does not name the folder that holds the corpus");
    return;
  }
  const corpus = join(process.env.JUNIOR_TEST_DATA, "corpus/contracts");
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "junior-bench-")));
  try {
    await build(BUILT, { "search-once": "bench/support/search-once.ts" });
    yield* realPdfs(join(scratch, "real"), join(process.env.JUNIOR_TEST_DATA, "cuad/contracts"));

    const matter = buildMatter(join(scratch, "some"), corpus, FILES);
    const some = await coldSearch(matter);
    const usualMs = await timed(async () => agree(some.files, await usualTools(matter)));
    yield {
      name: `${FILES} contracts cold, against pandoc and pdftotext piped to rg`,
      value: some.coldMs / usualMs,
      atMost: 0.25,
      detail: `${seconds(some.coldMs)} against ${seconds(usualMs)}`,
    };

    const rg = await plainSearch(matter, join(scratch, "text"));
    agree(some.files, new Set((await rg()).match(/^[^\0\n]+(?=\0)/gm)).size);
    yield {
      name: "from the sealed cache, against rg",
      atMost: 5,
      ...(await paired(PAIRS, () => search(open(matter)), rg)),
    };
    const toolbox = open(matter);
    yield { name: "from memory, against rg", atMost: 1, ...(await paired(PAIRS, () => search(toolbox), rg)) };
    yield {
      name: "from the sealed cache with no shortcut, against rg",
      ...(await paired(PAIRS, () => search(open(matter), GROUPED_PHRASE), rg)),
    };
    yield {
      name: "from memory with no shortcut, against rg",
      ...(await paired(PAIRS, () => search(toolbox, GROUPED_PHRASE), rg)),
    };

    yield {
      name: "a repeated ranked search, against grep, both from the sealed cache",
      atMost: 3,
      ...(await paired(
        PAIRS,
        () => rankedSearch(open(matter)),
        () => search(open(matter)),
      )),
    };
    yield {
      name: "the same, both from memory",
      atMost: 3,
      ...(await paired(
        PAIRS,
        () => rankedSearch(toolbox),
        () => search(toolbox),
      )),
    };

    const large = buildMatter(join(scratch, "many"), corpus, MANY_FILES);
    const many = await coldSearch(large);
    const [rankedSome, rankedMany] = [await coldSearch(matter, true), await coldSearch(large, true)];
    yield {
      name: `time a file of a repeated ranked search at ${MANY_FILES} files against ${FILES}`,
      value: rankedMany.cachedMs / MANY_FILES / (rankedSome.cachedMs / FILES),
      atMost: 1.25,
      detail: `${seconds(rankedMany.cachedMs)} and ${seconds(rankedSome.cachedMs)}`,
    };
    yield {
      name: `peak memory of indexing and ranking ${MANY_FILES} files`,
      value: rankedMany.peakMib,
      unit: "MiB",
      atMost: 1024,
      detail: `indexed in ${seconds(rankedMany.coldMs)}`,
    };
    for (const [name, figure] of [
      ["cold", "coldMs"],
      ["from the sealed cache", "cachedMs"],
    ] as const) {
      yield {
        name: `time a file at ${MANY_FILES} files against ${FILES}, ${name}`,
        value: many[figure] / MANY_FILES / (some[figure] / FILES),
        atMost: 1.25,
        detail: `${seconds(many[figure])} and ${seconds(some[figure])}`,
      };
    }
    const detail = `${some.peakMib.toFixed(0)} MiB at ${FILES} files`;
    yield { name: `peak memory at ${MANY_FILES} files`, value: many.peakMib, unit: "MiB", atMost: 1024, detail };
  } finally {
    for (const path of [scratch, BUILT]) rmSync(path, { recursive: true, force: true });
  }
}
