// The built app in a real browser, driven by what a user sees. With JUNIOR_SCREENSHOTS set to a folder, every screen
// that a test inspects is also saved there: light and dark, wide and narrow.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type Axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { expect, onTestFinished, type TestContext } from "vitest";
import { needProgram } from "../../support/environment.ts";
import type { Machine, Running } from "../../support/product.ts";
import { launchChromium, WIDE } from "./chromium.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const NARROW = { width: 480, height: 820 };

export interface App {
  page: Page;
  url: string;
  process: Running;
  profile: string;
  /** Every address that the browser asked for. */
  requests: string[];
  /** Uncaught errors, and whatever the content security policy had to block. */
  errors: string[];
  button(name: string | RegExp): Locator;
  click(name: string | RegExp): Promise<void>;
  field(label: string): Locator;
  /** Waits until the words are on the screen. */
  sees(text: string | RegExp): Promise<void>;
  ask(text: string): Promise<void>;
  /** Waits until the message box holds exactly this. */
  hasTyped(text: string): Promise<void>;
  /** Reaches a control with the Tab key alone, and presses `key` on it. */
  press(control: Locator, key?: string): Promise<void>;
  /** Expects axe to find nothing serious on the screen as it is now. */
  inspect(name: string): Promise<void>;
  /** Closes the browser, so that it writes its profile, and then the app. */
  quit(): Promise<void>;
}

async function seriousViolations(page: Page): Promise<string[]> {
  await page.evaluate(`window.axe || ${`(() => {${AXE}\n})()`}; undefined`);
  return page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof Axe }).axe.run({
      resultTypes: ["violations"],
      preload: false,
    });
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    return serious.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  });
}

async function photograph(page: Page, folder: string, name: string): Promise<void> {
  for (const [width, size] of Object.entries({ narrow: NARROW, wide: WIDE })) {
    await page.setViewportSize(size);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}.${width}.${colorScheme}.png`), caret: "initial" });
    }
  }
}

export async function openApp(context: TestContext, computer: Machine, env: NodeJS.ProcessEnv = {}): Promise<App> {
  needProgram(context, "chromium");
  const profile = join(computer.root, "chromium");
  const running = computer.start(["ui", "--no-open", "--json"], { env });
  const browser = await launchChromium(profile);
  onTestFinished(async ({ task }) => {
    const [open] = browser.pages();
    if (open && task.result?.state === "fail") console.error(`On the screen:\n${await open.innerText("body")}`);
    await browser.close();
  });
  const { url } = await running.firstLine();
  const page = browser.pages()[0] ?? (await browser.newPage());
  const [requests, errors]: [string[], string[]] = [[], []];
  browser.setDefaultTimeout(90_000);
  browser.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", ({ message }) => errors.push(message));
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/i.test(message.text()) && errors.push(message.text()),
  );
  await page.goto(url);

  // Only the topmost dialog can be used, as for a person.
  const front = (): Locator => page.locator("dialog:last-of-type, body:not(:has(dialog))");
  const button: App["button"] = (name) => front().getByRole("button", { name, exact: true });
  const field: App["field"] = (label) => front().getByLabel(label, { exact: true });
  return {
    page,
    url,
    process: running,
    profile,
    requests,
    errors,
    button,
    field,
    click: (name) => button(name).last().click(),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    async ask(text) {
      await field("Message").fill(text);
      await button("Send").click();
    },
    hasTyped: (text) => expect.poll(() => field("Message").inputValue(), { timeout: 90_000 }).toBe(text),
    async press(control, key = "Enter") {
      await control.waitFor();
      for (let tabs = 0; !(await control.evaluate((element) => element === document.activeElement)); tabs++) {
        expect(tabs, "the Tab key reaches it").toBeLessThan(150);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press(key);
    },
    async inspect(name) {
      if (process.env.JUNIOR_SCREENSHOTS) await photograph(page, process.env.JUNIOR_SCREENSHOTS, name);
      expect.soft(await seriousViolations(page), name).toEqual([]);
    },
    async quit() {
      await browser.close();
      await running.kill("SIGTERM");
    },
  };
}

export async function chooseFolder(app: App, folder: string): Promise<void> {
  await app.click(/^Choose a folder/);
  await app.field("Folder").fill(folder);
  await app.click("Use this folder");
  await app.sees("What would you like to do?");
}
