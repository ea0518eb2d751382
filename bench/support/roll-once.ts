// Runs `server erase` in a process of its own, and prints how long the roll took and the most memory that it held.
import { openAdmin } from "@junior-sealed/server";
import { peakMib } from "./peak-memory.js";

const admin = await openAdmin({ env: process.env, home: process.argv[2] as string });
const start = performance.now();
await admin.erase({ by: "benchmark" }).finally(admin.close);
console.log(JSON.stringify({ ms: performance.now() - start, mib: peakMib() }));
