// The app on a folder of given files, and ways to see what the reader really shows.
import { join } from "node:path";
import type { Locator } from "playwright-core";
import type { TestContext } from "vitest";
import { type Files, writeFiles } from "../../../packages/local-tools/src/test-support/scratch-toolbox.ts";
import { scratchFolder } from "../../support/environment.ts";
import { type Machine, machine } from "../../support/product.ts";
import { type App, chooseFolder, openApp } from "./app.ts";

export interface Reading {
  app: App;
  computer: Machine;
  folder: string;
  /** The reader's scrolling area. */
  document: Locator;
  files: Locator;
}

export async function openOn(context: TestContext, contents: Files, env: NodeJS.ProcessEnv = {}): Promise<Reading> {
  const folder = join(scratchFolder(), "Matter");
  writeFiles(folder, contents);
  const computer = await machine(env);
  await computer.json(["init"]);
  const app = await openApp(context, computer);
  await chooseFolder(app, folder);
  const document = app.page.getByRole("region", { name: "Document", exact: true });
  return { app, computer, folder, document, files: app.page.getByRole("navigation", { name: "Files" }) };
}

export const drawnPage = ({ page }: App, number: number): Locator =>
  page.locator(`canvas[aria-label="Page ${number}"][aria-busy="false"]`);

/** Whether the middle of the element is on the screen, inside the reader. */
export const isInSight = (element: Locator): Promise<boolean> =>
  element.evaluate((own) => {
    const [box, frame] = [own.getBoundingClientRect(), own.closest(".reading").getBoundingClientRect()];
    return box.top + box.height / 2 > frame.top && box.top + box.height / 2 < frame.bottom;
  });

/** Each highlighted line of a page in points, with the share of the picture under it that is ink. */
export async function highlightsOn(
  app: App,
  number: number,
): Promise<{ left: number; top: number; right: number; bottom: number; ink: number }[]> {
  const overlay = drawnPage(app, number).locator("xpath=following-sibling::*[local-name()='svg']");
  return overlay.evaluate((svg: SVGSVGElement) => {
    const canvas = svg.previousElementSibling as HTMLCanvasElement;
    const scale = canvas.width / svg.viewBox.baseVal.width;
    return [...svg.querySelectorAll("rect")].map((rect) => {
      const { x, y, width, height } = rect.getBBox();
      const { data } = canvas.getContext("2d").getImageData(x * scale, y * scale, width * scale, height * scale);
      const dark = data.filter((value, index) => index % 4 === 0 && value < 128).length;
      return { left: x, top: y, right: x + width, bottom: y + height, ink: dark / (data.length / 4) };
    });
  });
}
