// Runs `server erase` in a process of its own, and prints how long the roll took and the most memory that it held.
import { openAdmin } from "@junior-sealed/server";

const admin = await openAdmin({ env: process.env, home: process.argv[2] as string });
// Sampled, since the system's own peak starts from that of the parent process.
let peak = 0;
setInterval(() => {
  peak = Math.max(peak, process.memoryUsage.rss());
}, 10).unref();
const start = performance.now();
await admin.erase({ by: "benchmark" }).finally(admin.close);
console.log(JSON.stringify({ ms: performance.now() - start, mib: peak / 2 ** 20 }));
