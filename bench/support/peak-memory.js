// In JavaScript, so that a measured process can load it without paying for Node's TypeScript support.
import { existsSync, readFileSync } from "node:fs";

/** The most memory that this process has held. On Linux, `maxRSS` would start from its parent's size at the fork. */
export function peakMib() {
  if (!existsSync("/proc/self/status")) return process.resourceUsage().maxRSS / 1024;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1]) / 1024;
}
