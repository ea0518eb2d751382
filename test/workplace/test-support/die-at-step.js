// Loaded before the product. It names each step that changes the disk or asks the server, and adds the name to the file
// STEPS_FILE. At the step DIE_AT it kills its own process.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { relative } from "node:path";
import { isMainThread } from "node:worker_threads";

const { JUNIOR_HOME, STEPS_FILE, DIE_AT } = process.env;
const counts = new Map();
const descriptors = new Map();

function step(name) {
  counts.set(name, (counts.get(name) ?? 0) + 1);
  const numbered = `${name} #${counts.get(name)}`;
  if (STEPS_FILE) fs.appendFileSync(STEPS_FILE, `${numbered}\n`);
  if (numbered === DIE_AT) process.kill(process.pid, "SIGKILL");
}

/** The path under the home, with random names evened out. Of PostgreSQL's thousand files, a few stand for the rest. */
function nameOf(path) {
  const name = relative(JUNIOR_HOME, String(path)).replace(/[0-9a-f]{32,}/g, "ID");
  return name.startsWith("..") || /^server\/database(\.new)?\/(?!base\/5$)/.test(name) ? undefined : name;
}

function watch(method, before, after) {
  const original = fs[method];
  fs[method] = (...args) => {
    before?.(...args);
    const result = original(...args);
    after?.(result, ...args);
    return result;
  };
}

if (isMainThread) {
  const at = (verb, path) => nameOf(path) && step(`${verb} ${nameOf(path)}`);
  watch("openSync", undefined, (descriptor, path) => descriptors.set(descriptor, String(path)));
  watch("mkdirSync", undefined, (made, path, options) => (made || !options?.recursive) && at("made", path));
  watch(
    "renameSync",
    (_from, to) => at("about to put", to),
    (_result, _from, to) => at("put", to),
  );
  watch("fsyncSync", (descriptor) => /database[\\/]pg_wal[\\/]0/.test(descriptors.get(descriptor)) && step("commit"));
  syncBuiltinESMExports();

  const plainFetch = fetch;
  globalThis.fetch = async (url, init) => {
    const response = await plainFetch(url, init);
    if (init?.method === "POST") step(`answered ${new URL(url).pathname}`);
    return response;
  };
}
