// Holds a new network namespace open. Its only ways in and out are the Unix sockets that this joins to loopback ports.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

execFileSync("ip", ["link", "set", "lo", "up"]);
for (const [from, to] of JSON.parse(process.argv[2])) {
  await once(createServer((socket) => pipeline(socket, connect(to), socket, () => {})).listen(from), "listening");
}
process.stdin.resume().on("end", () => process.exit());
console.log("ready");
