import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { needProgram, scratchFolder } from "../../../../test/support/environment.ts";
import type { Command, CommandResult } from "./backend.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { guardedExecutor } from "./guarded-executor.ts";
import { command, IS_LINUX } from "./test-support/host.ts";

describe.runIf(IS_LINUX)("before a command runs", () => {
  beforeEach((context) => void needProgram(context, "bwrap"));
  const run = (what: Command, hidden: string[] = []): Promise<CommandResult> =>
    guardedExecutor(bubblewrap(process.env), hidden).run(what);

  test("one that is already cancelled does not start", async () => {
    const folder = scratchFolder();
    expect((await run(command("touch ran", folder, { signal: AbortSignal.abort() }))).ended).toBe("cancelled");
    expect(existsSync(join(folder, "ran"))).toBe(false);
  });

  test("a NUL character is refused, so that what runs is all that was approved and no more", async () => {
    const refusal = { code: "invalid_arguments" };
    await expect(run(command("true\0 && false", scratchFolder()))).rejects.toMatchObject(refusal);
    await expect(run(command("true", scratchFolder(), { cwd: ".\0false" }))).rejects.toMatchObject(refusal);
  });

  test("a folder that has gone, or been replaced by a link, is refused", async () => {
    const folder = join(scratchFolder(), "matter");
    await expect(run(command("true", folder))).rejects.toMatchObject({ code: "folder_not_found" });
    symlinkSync(scratchFolder(), folder);
    await expect(run(command("true", folder))).rejects.toMatchObject({ code: "folder_not_found" });
  });

  test("a folder above or inside a hidden path is refused, and one that only shares its name's start is not", async () => {
    const folder = scratchFolder();
    for (const hidden of [folder, join(folder, "not/yet/made"), join(folder, "..")]) {
      await expect(run(command("true", folder), [hidden])).rejects.toMatchObject({ code: "folder_refused" });
    }
    expect((await run(command("true", folder), [`${folder}-home`])).exitCode).toBe(0);
  });

  test("a working directory that has gone stops the command", async () => {
    const result = await run(command("echo ran", scratchFolder(), { cwd: "absent" }));
    expect(result).toMatchObject({ exitCode: 125, output: expect.stringMatching(/absent: No such file[^\n]*\n$/) });
  });
});
