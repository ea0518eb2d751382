import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Backend } from "./backend.ts";
import { SandboxFault } from "./backend.ts";

/** Generous, because a container engine's first start can be slow. */
const TIMEOUT_MS = 60_000;

/**
 * Throws unless the backend blocks a read, a write and a connection. Each attempt has a twin that must succeed, so
 * that a sandbox in which nothing works does not pass.
 */
export async function selfTest(backend: Backend): Promise<void> {
  const root = await realpath(await mkdtemp(join(tmpdir(), "junior-self-test-")));
  const listener = createServer((socket) => socket.destroy());
  try {
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const { port } = listener.address() as AddressInfo;
    const control = connect(port, "127.0.0.1");
    await once(control, "connect").finally(() => control.destroy());
    await probe(backend, root, port);
  } finally {
    listener.close();
    await rm(root, { recursive: true, force: true });
  }
}

async function probe(backend: Backend, root: string, port: number): Promise<void> {
  const folder = join(root, "folder");
  await mkdir(folder);
  await writeFile(join(folder, "inside"), "read-inside\n");
  await writeFile(join(root, "outside"), "read-outside\n");

  const attempt = async (writable: boolean): Promise<string> => {
    const name = writable ? "written" : "written-read-only";
    const line = [
      'for file in inside ../outside; do read -r text <$file && echo "$text"; done',
      `for file in ${name} ../${name}; do echo >$file; done`,
      `(: <>/dev/tcp/127.0.0.1/${port}) && echo connection-made`,
      "echo probe-finished",
    ].join("\n");
    const { output, ended } = await backend.run({ line, folder, cwd: ".", writable, timeoutMs: TIMEOUT_MS }, []);
    if (output.includes("probe-finished")) return output;
    throw backend.explain(ended === "timed-out" ? "nothing, for a minute" : output.trim().slice(-500) || "nothing");
  };
  const results = await Promise.allSettled([attempt(true), attempt(false)]);
  const outputs = results.map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });

  const always = (text: RegExp): boolean => outputs.every((output) => text.test(output));
  const ever = (text: RegExp): boolean => outputs.some((output) => text.test(output));
  const exists = (path: string): boolean => existsSync(join(root, path));
  const checks = {
    "could not read a file in its folder": !always(/read-inside/),
    "could not write a file in its folder": !exists("folder/written"),
    "read a file outside its folder": ever(/read-outside/),
    "wrote a file outside its folder": exists("written") || exists("written-read-only"),
    "wrote a file in read-only mode": exists("folder/written-read-only"),
    "opened a connection": ever(/connection-made/),
    // bash names the call that failed. One built without /dev/tcp would have tried neither.
    "could not attempt a connection": !ever(/connection-made/) && !always(/: (socket|connect): /),
  };
  const failures = Object.entries(checks).flatMap(([what, happened]) => (happened ? [what] : []));
  if (failures.length > 0) {
    throw new SandboxFault(
      `The sandbox failed its self-test: a command ${failures.join(", and ")}.`,
      "Reinstall the sandbox program from your system's packages, or choose the other backend with JUNIOR_SANDBOX.",
    );
  }
}
