// How soon the newest page of a long Conversation, and a quotation deep in a long PDF, are on the screen. The real UI
// runs in Chromium against the real host, server and PostgreSQL. Each run starts from a lock and an unlock, so the host
// holds no text in memory, and is timed inside the page: from the click to the frame after the newest message or the
// highlight is drawn. Long and short alternate, and the figure is the median of their ratios. Verifying the rest of the
// history goes on behind the newest page, and is timed to the same click.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openAgent } from "@junior-sealed/agent";
import { createDesktopHost, serveOnLoopback } from "@junior-sealed/desktop";
import type { Page } from "playwright-core";
import { buildUi } from "../apps/desktop/build-ui.js";
import { launchChromium } from "../test/desktop/test-support/chromium.ts";
import { startMockProvider } from "../test/support/mock-provider.ts";
import { smallPdf } from "../test/support/small-pdf.ts";
import { type Figure, median } from "./measure.ts";
import { embedded, PASSPHRASE, type Stage, setStage } from "./support/stage.ts";

const [SHORT, LONG, PAIRS] = [100, 10_000, 9];
const QUOTATION = "Either party may end this agreement on giving nine months of written notice.";

/** The time from a click on `control` until each of the selectors is drawn. It runs inside the page. */
function timeClick(control: Element, selectors: string[]): Promise<number[]> {
  const start = performance.now();
  const drawn = (selector: string): Promise<number> =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
  const times = Promise.all(selectors.map(drawn));
  (control as HTMLElement).click();
  return times;
}

interface OpenApp {
  page: Page;
  /** Locks and unlocks, which leaves the list of Conversations on the screen. */
  relock(): Promise<void>;
}

async function openApp(stage: Stage, home: string, cleanUp: (() => unknown)[]): Promise<OpenApp> {
  const host = createDesktopHost({
    home,
    env: { ...process.env, JUNIOR_PASSPHRASE: PASSPHRASE },
    embedded,
    uiFolder: join(stage.folder, "ui"),
  });
  const { url, close } = await serveOnLoopback(host);
  cleanUp.unshift(close, host.close);
  const browser = await launchChromium(`${home}-chromium`);
  cleanUp.unshift(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  const listed = (): Promise<void> => page.locator(".sidebar .row").nth(1).waitFor();
  await listed();
  return {
    page,
    async relock() {
      await page.keyboard.press("Control+Shift+O");
      await page.keyboard.press("Control+Shift+L");
      await page.getByLabel("Passphrase").fill(PASSPHRASE);
      await page.keyboard.press("Enter");
      await listed();
      // The sandbox's self-test runs at every unlock, and must not run into the measurement.
      const asking = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
      await (await host.fetch(new Request("junior://app/api/sandbox", asking))).text();
    },
  };
}

/** The times for the first row of the list and for the second, in turn. The first pair only warms up. */
async function inPairs(time: (row: number) => Promise<number[]>): Promise<[short: number[][], long: number[][]]> {
  const [short, long]: [number[][], number[][]] = [[], []];
  for (let pair = 0; pair <= PAIRS; pair++)
    for (const row of pair % 2 ? [0, 1] : [1, 0]) (row ? long : short).push(await time(row));
  return [short.slice(1), long.slice(1)];
}

const middle = (runs: number[][], mark = 0): number => median(runs.map((run) => run[mark]));

const longAgainstShort = (short: number[][], long: number[][]): Pick<Figure, "value" | "detail"> => ({
  value: median(long.map(([time], pair) => time / short[pair][0])),
  detail: `${middle(long).toFixed(0)} ms against ${middle(short).toFixed(0)} ms, ${PAIRS} pairs`,
});

async function* longConversation(stage: Stage, cleanUp: (() => unknown)[]): AsyncIterable<Figure> {
  const account = await stage.enrol();
  // The list is newest first.
  await stage.sealed(account, LONG);
  await stage.sealed(account, SHORT);
  const { page, relock } = await openApp(stage, account.vault.home, cleanUp);
  const [short, long] = await inPairs(async (row) => {
    await relock();
    return page.locator(".sidebar .row").nth(row).evaluate(timeClick, [".item.last", ".expiry"]);
  });
  yield { name: "Newest page of 10,000 events, against 100", ...longAgainstShort(short, long), atMost: 1.5 };
  yield {
    name: "All 10,000 events verified, behind that page",
    value: middle(long, 1) / 1000,
    unit: "s",
    detail: `${middle(short, 1).toFixed(0)} ms for 100`,
  };
}

/** Full pages, with the quotation nine tenths of the way through. */
function contractOf(pages: number): Buffer {
  const lineOf = (page: number, line: number): string =>
    page === 0.9 * pages && line === 20
      ? QUOTATION
      : line % 9 === 0
        ? `${page}.${line / 9 + 1} The Supplier shall deliver lot ${page * 50 + line} to the Customer at the agreed place, and shall`
        : `bear each loss of kind ${line} that arises before the goods are accepted under schedule ${page}, and`;
  return smallPdf(
    ...Array.from({ length: pages }, (_, page) => Array.from({ length: 45 }, (_, line) => lineOf(page + 1, line))),
  );
}

async function* longDocument(stage: Stage, cleanUp: (() => unknown)[]): AsyncIterable<Figure> {
  const model = await startMockProvider(({ messages }) =>
    messages.at(-1)?.role === "tool"
      ? `It says "${QUOTATION}"`
      : { toolCalls: [{ name: "readFile", input: { path: "Contract.pdf", limit: 5 } }] },
  );
  cleanUp.unshift(model.close);
  const { home } = (await stage.enrol()).vault;
  const agent = await openAgent({ home, env: model.env, passphrase: PASSPHRASE, embedded });
  for (const pages of [1000, 10]) {
    const folder = join(stage.folder, `${pages} pages`);
    mkdirSync(folder);
    writeFileSync(join(folder, "Contract.pdf"), contractOf(pages));
    await (await agent.start({ folder })).send("How can we leave?");
  }
  await agent.close();
  const { page, relock } = await openApp(stage, home, cleanUp);
  const [short, long] = await inPairs(async (row) => {
    await relock();
    await page.locator(".sidebar .row").nth(row).click();
    await page.locator(".expiry").waitFor();
    const highlight = `canvas[aria-label="Page ${row ? 900 : 9}"] + svg rect`;
    return page.locator("button.check").evaluate(timeClick, [highlight]);
  });
  yield { name: "A quotation on page 900 of 1,000, against 9 of 10", ...longAgainstShort(short, long), atMost: 2 };
}

export default async function* desktop(): AsyncIterable<Figure> {
  const stage = await setStage();
  try {
    await buildUi(join(stage.folder, "ui"));
    for (const measure of [longConversation, longDocument]) {
      const cleanUp: (() => unknown)[] = [];
      try {
        yield* measure(stage, cleanUp);
      } finally {
        for (const step of cleanUp) await step();
      }
    }
  } finally {
    await stage.stop();
  }
}
