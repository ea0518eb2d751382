import { posix } from "node:path";
import { escapePattern } from "@junior-sealed/documents/text";
import type { CallOptions, ToolboxOptions } from "../../toolbox-api.ts";
import { foldersAbove } from "../atomic-write.ts";
import { inTurn } from "../folder-queue.ts";
import { Journal, type Step } from "./journal.ts";
import { settle } from "./recover.ts";
import { changesSince, type Snapshot, takeSnapshot } from "./snapshot.ts";

/**
 * The system does not say who wrote a file, and the user may save one while a command runs. So a new file counts as
 * the command's only if the command names it, or it holds what was moved, or copied into a folder that the command names.
 */
function markUnaccounted(steps: Step[], command: string, { entries }: Snapshot): Step[] {
  const isNamed = (path: string): boolean => {
    const name = escapePattern(posix.basename(path));
    return new RegExp(`(?<![\\p{L}\\p{N}._-])${name}(?![\\p{L}\\p{N}._-])`, "u").test(command.replaceAll("\\ ", " "));
  };
  const hashIn = (entry: Step["before"]): string[] => (entry?.kind === "file" ? [entry.hash] : []);
  const moved = new Set(steps.flatMap(({ before }) => hashIn(before)));
  const earlier = new Set([...entries.values()].flatMap(hashIn));
  return steps.map((step) => {
    const { path, before, after } = step;
    if (before || (after?.kind !== "file" && after?.kind !== "opaque") || isNamed(path)) return step;
    const inNewFolder = foldersAbove(path).some((folder) => entries.get(folder)?.kind !== "folder" && isNamed(folder));
    const accounted = hashIn(after).some((hash) => moved.has(hash) || (inNewFolder && earlier.has(hash)));
    return accounted ? step : { ...step, shared: true };
  });
}

/** Runs a command that may write, and records what it changed. `steps` is absent when that is not known. */
export function protectCommand<Result>(
  { root, undo }: ToolboxOptions,
  { undoable, command, ...call }: CallOptions & { undoable: boolean; command: string },
  run: () => Promise<Result>,
): Promise<{ result: Result; steps?: Step[] }> {
  const work = async (): Promise<{ result: Result; steps?: Step[] }> => {
    const journal = new Journal(undo, root);
    const position = await settle(root, journal);
    if (!undoable) {
      await journal.write(position, { state: "unprotected", steps: [] });
      return { result: await run() };
    }
    const snapshot = await takeSnapshot(root, undo, call);
    await journal.write(position, {
      state: "running",
      steps: [...snapshot.entries].map(([path, before]) => ({ path, before })),
    });

    const record = async (): Promise<Step[] | undefined> => {
      try {
        const found = await changesSince(root, snapshot);
        const steps = found && markUnaccounted(found, command, snapshot);
        if (steps) await (steps.length ? journal.write(position, { state: "done", steps }) : journal.remove(position));
        return steps;
      } catch {
        // The command has run, and its result must not be lost. Undo falls back on the whole snapshot.
        return undefined;
      }
    };
    const result = await run().catch(async (error: unknown) => {
      await record();
      throw error;
    });
    return { result, steps: await record() };
  };
  return inTurn(root, work, call.signal);
}
