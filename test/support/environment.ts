import { accessSync, constants, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { onTestFinished, type TestContext } from "vitest";

/** The full path of a program, or undefined when it is not installed. */
export function findProgram(name: string): string | undefined {
  const candidates = isAbsolute(name)
    ? [name]
    : (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name));
  return candidates.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** Skips the test with its reason, or fails it in CI, where nothing may be missing. */
export function skipOrFail(context: TestContext, reason: string): never {
  if (process.env.CI) throw new Error(reason);
  return context.skip(reason);
}

/** The path of a program that the test cannot do without. */
export function needProgram(context: TestContext, name: string): string {
  return findProgram(name) ?? skipOrFail(context, `${name} is not installed`);
}

/** A path under JUNIOR_TEST_DATA, or undefined when the public test data is not there. */
export function findTestData(...parts: string[]): string | undefined {
  const root = process.env.JUNIOR_TEST_DATA;
  const path = root && resolve(root, ...parts);
  return path && existsSync(path) ? realpathSync(path) : undefined;
}

/** A path under JUNIOR_TEST_DATA that the test cannot do without. */
export function needTestData(context: TestContext, ...parts: string[]): string {
  return findTestData(...parts) ?? skipOrFail(context, `JUNIOR_TEST_DATA does not hold ${parts.join("/")}`);
}

/** An empty folder that is removed when the running test ends. */
export function scratchFolder(): string {
  const path = realpathSync.native(mkdtempSync(join(tmpdir(), "junior-test-")));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  return path;
}
