import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";
import { OPTIMISE_WASM_LATE } from "./test/support/node-flags.ts";
import { SkipSummary } from "./test/support/skip-summary.ts";

const SLOW = "{packages,apps,test}/**/*.slow.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === "slow"
      ? { include: [SLOW] }
      : { include: ["{packages,apps,test}/**/*.test.ts"], exclude: [...configDefaults.exclude, SLOW] }),
    // Much of the time is spent waiting on other processes, so the default of one core held back would idle.
    maxWorkers: availableParallelism() + 1,
    execArgv: [OPTIMISE_WASM_LATE],
    // Tracked changes carry the local time.
    env: { TZ: "UTC" },
    reporters: ["default", new SkipSummary()],
    testTimeout: mode === "slow" ? 600_000 : 240_000,
    hookTimeout: 120_000,
  },
}));
