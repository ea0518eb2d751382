import { hasCode } from "@junior-sealed/protocol";
import { readBytes, stampOf } from "../folder/read-bytes.ts";
import type { ToolboxOptions } from "../toolbox-api.ts";
import { changedMeanwhile, foldersAbove, makeFolders, writeAtomically } from "./atomic-write.ts";
import { inTurn } from "./folder-queue.ts";
import type { Plan } from "./plan.ts";
import { findTarget } from "./target.ts";
import { hashOf, modeOf, statWithin } from "./undo/entry.ts";
import { Journal, type Step } from "./undo/journal.ts";
import { settle, withdraw } from "./undo/recover.ts";

/** Writes a planned file, after its sealed copy is safe, unless the file is no longer the one that the plan saw. */
export function save(
  { root, undo }: Pick<ToolboxOptions, "root" | "undo">,
  plan: Pick<Plan, "path" | "bytes" | "replaces">,
  signal?: AbortSignal,
): Promise<void> {
  const work = async (): Promise<void> => {
    const journal = new Journal(undo, root);
    const position = await settle(root, journal);
    const target = findTarget(root, plan.path);
    const old = target.exists ? readBytes(target) : undefined;
    if (target.path !== plan.path || (old && hashOf(old.bytes)) !== plan.replaces) throw changedMeanwhile(plan.path);

    const { path } = target;
    const mode = old && modeOf(old.stats);
    const folders = foldersAbove(path).filter((folder) => !statWithin(root, folder));
    const steps: Step[] = folders.map((folder) => ({ path: folder, after: { kind: "folder" } }));
    steps.push({
      path,
      before: old && { kind: "file", hash: await journal.keep(old.bytes), mode, modifiedMs: old.stats.mtimeMs },
      after: { kind: "file", hash: hashOf(plan.bytes), mode },
    });
    await journal.write(position, { state: "writing", steps });
    try {
      await makeFolders(root, folders);
      await writeAtomically(target, plan.bytes, { mode, replacing: old && stampOf(old.stats) });
    } catch (error) {
      await (hasCode(error, "file_changed") ? withdraw(root, journal, position, steps) : settle(root, journal)).catch(
        () => {},
      );
      throw error;
    }
    // The write has happened, and must be reported so. A record left at `writing` is settled by the next change.
    await journal.write(position, { state: "done", steps }).catch(() => {});
  };
  return inTurn(root, work, signal);
}
