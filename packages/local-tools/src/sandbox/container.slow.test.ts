import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { findProgram, needProgram, scratchFolder, skipOrFail } from "../../../../test/support/environment.ts";
import { ownerLabel } from "./container-sweep.ts";
import { openSandbox, type Sandbox } from "./index.ts";
import { confinementSuite } from "./test-support/confinement-suite.ts";
import { IS_LINUX, IS_ROOT, pathWithStandIn, untilExists } from "./test-support/host.ts";
import { IMAGE_NEEDS, type Image, importImage } from "./test-support/image.ts";
import { lifetimeSuite } from "./test-support/lifetime-suite.ts";
import { COUNT_FORKS, linuxSuite } from "./test-support/linux-suite.ts";
import { useSubject } from "./test-support/subject.ts";

describe.runIf(IS_LINUX)("podman", () => {
  let image: Image;
  const subject = useSubject("podman", (context) => {
    // Without root, podman needs subordinate ids and delegated cgroups, which few machines have set up.
    if (!IS_ROOT && !process.env.JUNIOR_TEST_ROOTLESS) skipOrFail(context, "needs root, or JUNIOR_TEST_ROOTLESS=1");
    for (const program of IMAGE_NEEDS) needProgram(context, program);
    image ??= importImage();
    return { env: image.env };
  });
  afterAll(() => image?.remove());
  const open = (env: NodeJS.ProcessEnv = {}): Promise<Sandbox> =>
    openSandbox({ env: { ...process.env, ...image.env, ...env } });
  const containers = (): string[] =>
    image.podman("ps", "--all", `--filter=ancestor=${image.name}`, "--format={{.Names}}").split("\n").filter(Boolean);

  confinementSuite(subject);
  lifetimeSuite(subject);
  linuxSuite(subject);

  test("a command that takes too much memory is killed", async () => {
    const take = (mebibytes: number): string => `perl -e '$a = "x"; $a x= ${mebibytes} << 20' 2>/dev/null; echo $?`;
    const { output } = await subject.scene().run(`exec 2>/dev/null; ${take(50)}; ${take(1200)}`);
    expect(output).toBe("0\n137\n");
  });

  test("runaway forking stops", async () => {
    const started = Number((await subject.scene().run(COUNT_FORKS)).output);
    expect(started).toBeGreaterThan(200);
    expect(started).toBeLessThan(256);
  });

  test("a command gets one processor's time", async () => {
    const line = "cd /sys/fs/cgroup; cat cpu.max cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us 2>/dev/null | xargs";
    expect((await subject.scene().run(line)).output).toBe("100000 100000\n");
  });

  test.for([
    ["memory", "--memory"],
    ["process", "--pids-limit"],
    ["CPU", "--cpu-"],
  ])("bash is off when the engine ignores the %s limit", async ([limit, flag]) => {
    const ignoring = `for a; do [[ $a = ${flag}* ]] || kept+=("$a"); done; exec ${findProgram("podman")} "\${kept[@]}"`;
    expect(await open({ PATH: pathWithStandIn("podman", ignoring) })).toMatchObject({
      passed: false,
      problem: expect.stringContaining(`The ${limit} limit does not hold`),
      fix: expect.stringContaining("cgroup v2"),
    });
  });

  test("the engine stores neither a command nor its output, and the container is gone afterwards", async () => {
    const { run, folder } = subject.scene();
    const secret = `indemnity-${randomUUID()}`;
    const running = run(`echo ${secret}; touch started; until [ -e go ]; do sleep 0.05; done`);
    await untilExists(join(folder, "started"));
    const [name = ""] = containers().filter((name) => image.podman("inspect", name).includes(folder));
    const config = image.podman("inspect", name);
    const [{ StaticDir, ConmonPidFile, HostConfig }] = JSON.parse(config);
    const filesWith = (text: string): string =>
      spawnSync("grep", ["-rlF", text, StaticDir, join(ConmonPidFile, "..")], { encoding: "utf8" }).stdout;
    expect(filesWith(folder)).toContain("config.json");
    expect(filesWith(secret)).toBe("");
    expect(config).not.toContain(secret);
    expect(HostConfig.LogConfig.Type).toBe("none");
    writeFileSync(join(folder, "go"), "");
    expect((await running).output).toBe(`${secret}\n`);
    expect(containers()).not.toContain(name);
  });

  test("leftovers of dead owners are swept at start, and no other container is touched", async () => {
    const deadPid = spawnSync("true").pid;
    const labels = {
      dead: ownerLabel(deadPid, 600_000),
      overdue: ownerLabel(process.pid, -600_000),
      alive: ownerLabel(process.pid, 600_000),
      elsewhere: ownerLabel(deadPid, 600_000).replace("=", "=another-machine-"),
      foreign: "another-program=1",
    };
    const prefix = `junior-test-${randomUUID()}-`;
    for (const [name, label] of Object.entries(labels)) {
      image.podman("create", `--name=${prefix}${name}`, `--label=${label}`, "--network=none", image.name, "true");
    }
    const left = (): string[] => containers().filter((name) => name.startsWith(prefix));
    onTestFinished(() => void image.podman("rm", "--force", ...left()));
    expect((await open()).passed).toBe(true);
    expect(left().sort()).toEqual(["alive", "elsewhere", "foreign"].map((name) => prefix + name));
  });

  test("an image that is not named, not here, or keeps a volume on disk turns bash off", async () => {
    const problem = async (name: string): Promise<unknown> => {
      const sandbox = await open({ JUNIOR_SANDBOX_IMAGE: name });
      return !sandbox.passed && sandbox.problem;
    };
    expect(await problem("")).toMatch(/JUNIOR_SANDBOX_IMAGE is not set/);
    expect(await problem("localhost/junior-test-absent")).toMatch(/no image named .* never downloads/);
    expect(await problem(image.variant("VOLUME /data"))).toMatch(/declares a volume/);
  });

  test("an engine that does not answer turns bash off, and native is not used in its place", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "docker"), "#!/bin/sh\necho 'Cannot connect to the daemon' >&2; exit 1", {
      mode: 0o755,
    });
    expect(await open({ PATH: folder })).toMatchObject({
      backend: "docker",
      passed: false,
      problem: "docker is not working. It said: Cannot connect to the daemon",
    });
  });
});
