// What starting costs someone who works alone, beside a build of the first release. Each run is a new process with an
// empty history and a passphrase. The figures are processor time and peak memory, which vary less than the clock.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { build } from "../scripts/build.js";
import { buildRelease, missingCommit, RELEASES, type Release } from "../test/releases/test-support/build-release.ts";
import { type Figure, median } from "./measure.ts";

const REPORT_USAGE = `data:text/javascript,import { writeSync } from "node:fs";
  import { peakMib } from ${JSON.stringify(new URL("support/peak-memory.js", import.meta.url))};
  process.on("exit", () => writeSync(3, JSON.stringify({ ...process.cpuUsage(), mib: peakMib() })));`;

interface Cost {
  seconds: number;
  mib: number;
}

/** Runs a command to its end. `use` acts as its user meanwhile. */
async function costOf(
  script: string,
  home: string,
  args: string[],
  use?: (child: ChildProcess) => Promise<void>,
): Promise<Cost> {
  const child = spawn(process.execPath, ["--import", REPORT_USAGE, script, ...args, "--json"], {
    env: { PATH: process.env.PATH, JUNIOR_HOME: home, JUNIOR_PASSPHRASE: "harbour lantern quarry" },
    stdio: ["ignore", use ? "pipe" : "ignore", "ignore", "pipe"],
  });
  const [report, [code]] = await Promise.all([
    text(child.stdio[3] as Readable),
    once(child, "exit"),
    use?.(child).finally(() => child.kill("SIGINT")),
  ]);
  if (code !== 0) throw new Error(`${script} ${args.join(" ")} ended with ${code}.`);
  const { user, system, mib } = JSON.parse(report);
  return { seconds: (user + system) / 1e6, mib };
}

/** Asks the app's host for its page and then for the list of Conversations, as the window does. */
async function showList(app: ChildProcess): Promise<void> {
  const [line] = await once(createInterface(app.stdout as Readable), "line");
  const url = new URL(JSON.parse(line).url);
  const secret = /name="junior-session" content="([^"]+)"/.exec(await (await fetch(url)).text())?.[1];
  const headers = { origin: url.origin, authorization: `Bearer ${secret}`, "content-type": "application/json" };
  const { result } = await (await fetch(`${url.origin}/api/list`, { method: "POST", headers, body: "{}" })).json();
  if (!Array.isArray(result)) throw new Error("The app did not list the Conversations.");
}

export default async function* startup(): AsyncIterable<Figure> {
  const release = RELEASES[0] as Release;
  const releasedScript = buildRelease(release);
  if (!releasedScript) throw new Error(missingCommit(release));
  const folder = mkdtempSync(join(tmpdir(), "junior-bench-"));
  // Inside the checkout, so that the build finds its dependencies.
  const built = join(import.meta.dirname, "..", ".builds", "startup-bench");
  try {
    await build(built);
    const scripts = { ours: join(built, "lib", "junior-sealed.js"), released: releasedScript };

    async function* compare(
      name: string,
      pairs: number,
      measure: (script: string, homeOfPair: string, firstHome: string) => Promise<Cost>,
      limits: { time: number; mib?: number },
    ): AsyncIterable<Figure> {
      const costs = { ours: [] as Cost[], released: [] as Cost[] };
      for (let pair = 0; pair < pairs; pair++) {
        for (const side of pair % 2 ? (["ours", "released"] as const) : (["released", "ours"] as const))
          costs[side].push(await measure(scripts[side], join(folder, `${side}-${pair}`), join(folder, `${side}-0`)));
      }
      const middle = (side: keyof typeof costs, what: keyof Cost): number =>
        median(costs[side].map((cost) => cost[what]));
      const [ours, released] = [middle("ours", "seconds"), middle("released", "seconds")];
      yield {
        name: `${name}, processor time against the first release`,
        value: ours / released,
        atMost: limits.time,
        detail: `${ours.toFixed(1)} s against ${released.toFixed(1)} s, ${pairs} pairs`,
      };
      yield {
        name: `${name}, peak memory`,
        value: middle("ours", "mib"),
        unit: "MiB",
        atMost: limits.mib,
        detail: `the first release takes ${middle("released", "mib").toFixed(0)} MiB`,
      };
    }

    yield* compare("the first run", 3, (script, newHome) => costOf(script, newHome, ["conversations"]), { time: 1 });
    yield* compare("a command", 11, (script, _, home) => costOf(script, home, ["conversations"]), {
      time: 0.6,
      mib: 350,
    });
    yield* compare("opening the app", 5, (script, _, home) => costOf(script, home, ["ui", "--no-open"], showList), {
      time: 1,
    });
  } finally {
    for (const path of [folder, built]) rmSync(path, { recursive: true, force: true });
  }
}
