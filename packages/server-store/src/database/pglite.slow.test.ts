import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../../test/support/environment.ts";

/** A WebAssembly module whose one function, `spin`, counts its argument down to zero. */
const SPINNER = "0061736d0100000001050160017f0003020100070801047370696e00000a10010e000340200041016b22000d000b0b";

test("the embedded database stays small in memory, and other WebAssembly is still optimised", () => {
  const script = `
    const { openPglite } = await import(${JSON.stringify(new URL("pglite.ts", import.meta.url))});
    const { db, close } = await openPglite(${JSON.stringify(join(scratchFolder(), "database"))});
    for (let count = 0; count < 500; count++) await db.execute("select count(*) from pg_class where relname > 'a'");
    const { spin } = (await WebAssembly.instantiate(Buffer.from("${SPINNER}", "hex"))).instance.exports;
    spin(1e8);
    await close();
    console.log(JSON.stringify({ mib: process.resourceUsage().maxRSS / 1024, optimised: %IsTurboFanFunction(spin) }));`;
  // With these flags V8 optimises at once and not in the background, and the script can ask what it did.
  const flags = ["--wasm-sync-tier-up", "--allow-natives-syntax", "--input-type=module"];
  const run = () => JSON.parse(execFileSync(process.execPath, [...flags, "--eval", script], { encoding: "utf8" }));
  const [, reopened] = [run(), run()];
  expect(reopened.optimised).toBe(true);
  expect(reopened.mib).toBeLessThan(350);
});
