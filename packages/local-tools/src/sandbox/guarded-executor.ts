import { existsSync, realpathSync } from "node:fs";
import { JuniorError } from "@junior-sealed/protocol";
import { isWithin, realLocation } from "../folder/real-paths.ts";
import type { Backend, Command, Executor } from "./backend.ts";

/** Puts the checks that every backend needs in front of one. Its errors never quote a command or a path. */
export function guardedExecutor(backend: Backend, hidden: string[]): Executor {
  return {
    async run(command) {
      if (command.signal?.aborted) return { ended: "cancelled", exitCode: null, output: "", truncated: false };
      // Resolved for each command: a hidden path may be created, or linked elsewhere, at any time.
      const realHidden = hidden.map(realLocation);
      check(command, realHidden);
      try {
        return await backend.run(command, realHidden);
      } catch (error) {
        const cause = (error as NodeJS.ErrnoException).code ?? "unknown error";
        throw new JuniorError("sandbox_unavailable", `The sandbox failed (${cause}).`, "test-sandbox");
      }
    },
  };
}

function check({ line, cwd, folder }: Command, hidden: string[]): void {
  // NUL separates the fields that we send, so it could make a part of one pass for the next.
  if ([line, cwd].some((text) => text.includes("\0"))) {
    throw new JuniorError("invalid_arguments", "A command cannot hold a NUL character. Remove it and try again.");
  }
  if (!existsSync(folder) || realpathSync(folder) !== folder) {
    throw new JuniorError(
      "folder_not_found",
      "The granted folder has been moved or replaced. Put it back, or grant another.",
    );
  }
  // Covering a path inside the folder would not hold: a command could rename its parent, and the next one read it.
  if (folder === "/" || hidden.some((path) => isWithin(path, folder) || isWithin(folder, path))) {
    throw new JuniorError(
      "folder_refused",
      "Commands cannot run in a folder that overlaps Junior Sealed's own data. Grant a folder that holds only documents.",
    );
  }
}
