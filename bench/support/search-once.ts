// Searches a folder in a process of its own, once and then three times from the cache, and prints what that cost.
import { median, timed } from "../measure.ts";
import { open, rankedSearch, search } from "./open-matter.ts";
import { peakMib } from "./peak-memory.js";

const [root = "", cache = "", key = "", ranked] = process.argv.slice(2);
const once = (): Promise<unknown> => (ranked ? rankedSearch : search)(open({ root, cache, key }));
const files = await once();
const answeredAt = Date.now();
const cached: number[] = [];
while (cached.length < 3) cached.push(await timed(once));
console.log(JSON.stringify({ files, answeredAt, cachedMs: median(cached), peakMib: peakMib() }));
