// Ends a test run by saying what it did not check, and how to check it.
import { relative } from "node:path";
import type { Reporter, TestModule, Vitest } from "vitest/node";

const NO_REASON = "It is for another system or kind of user, or the command's filter left it out";

export class SkipSummary implements Reporter {
  #vitest!: Vitest;

  onInit(vitest: Vitest): void {
    this.#vitest = vitest;
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    const skipped = new Map<string, string[]>();
    for (const module of modules) {
      for (const test of module.children.allTests("skipped")) {
        const result = test.result();
        const reason = (result.state === "skipped" && result.note) || NO_REASON;
        skipped.set(reason, [...(skipped.get(reason) ?? []), relative(this.#vitest.config.root, module.moduleId)]);
      }
    }
    const lines = Array.from(skipped, ([reason, paths]) => {
      const files = [...new Set(paths)];
      const more = files.length > 3 ? ` and ${files.length - 3} more files` : "";
      return `  ${paths.length} skipped: ${reason}.\n    In ${files.slice(0, 3).join(", ")}${more}.`;
    });
    if (lines.length > 0) {
      lines.unshift("Not checked:");
      lines.push("On Debian, .ci/run installs every program. JUNIOR_TEST_DATA names the public test data.");
    }
    if (this.#vitest.config.mode !== "slow")
      lines.push("The slow suites did not run. Run them with: npm run test:slow");
    this.#vitest.logger.log(lines.join("\n"));
  }
}
