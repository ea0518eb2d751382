import { JuniorError } from "@junior-sealed/protocol";
import { readBytes } from "../../folder/read-bytes.ts";
import { resolveExisting } from "../../folder/resolve-path.ts";
import type { ToolboxOptions, UndoChoice, Undone, UndoPlan } from "../../toolbox-api.ts";
import { folderPath } from "../atomic-write.ts";
import { inTurn } from "../folder-queue.ts";
import { hashOf, sameContent, statWithin } from "./entry.ts";
import { type ChangeRecord, Journal, type Step } from "./journal.ts";
import { bringBack, settle } from "./recover.ts";
import { inspect, revert } from "./revert.ts";

type Folder = Pick<ToolboxOptions, "root" | "undo">;

type PlannedFile = UndoPlan["files"][number];

interface Newest {
  journal: Journal;
  position: number;
  record: ChangeRecord;
  id: string;
}

/** The newest change or, for a redo, the newest undo. An undo is recorded as a change, so a redo is its undo. */
async function newest({ root, undo }: Folder, redo: boolean): Promise<Newest> {
  // In a folder that was moved or disconnected, every file would look deleted.
  resolveExisting(root, ".");
  const journal = new Journal(undo, root, redo ? "undone" : "change");
  const position = (await (redo ? journal.depth() : settle(root, journal))) - 1;
  if (position < 0) {
    throw new JuniorError(
      "nothing_to_undo",
      `This Conversation has no change to the folder left to ${redo ? "redo" : "undo"}.`,
    );
  }
  const record = await journal.read(position);
  if (!journal.isHere(record)) {
    throw new JuniorError(
      "nothing_to_undo",
      `The last change was made in another folder, ${record.folder.root}, so nothing was undone. Attach that folder again to undo it.`,
    );
  }
  return { journal, position, record, id: hashOf(JSON.stringify([position, record])) };
}

const isFolder = ({ before, after }: Step): boolean => [before, after].every((side) => !side || side.kind === "folder");

function effectOf({ before, after, shared }: Step): PlannedFile["effect"] {
  if (!before) return shared ? "leave" : "remove";
  if (shared) return "copy-beside";
  return after ? "restore" : "bring-back";
}

/** What the user must know about a file as it is now, before agreeing to revert it. */
async function cautionsFor(root: string, step: Step): Promise<Pick<PlannedFile, "changedSince" | "noCopy">> {
  const { path, before, after } = step;
  if (effectOf(step) === "copy-beside") return {};
  try {
    const now = (await inspect(root, path))?.entry;
    if (!now || sameContent(now, before)) return {};
    if (!sameContent(now, after)) return { changedSince: true };
    return now.kind === "opaque" ? { noCopy: true } : {};
  } catch {
    // A command has closed its folder, so it cannot be read for a copy either.
    return { noCopy: true };
  }
}

/** What `undoLastChange` would do. It reverts nothing. */
export function planUndo(folder: Folder, { redo = false }: Pick<UndoChoice, "redo"> = {}): Promise<UndoPlan> {
  return inTurn(folder.root, async () => {
    const { record, id } = await newest(folder, redo);
    const files: PlannedFile[] = [];
    for (const step of record.steps.filter((step) => !isFolder(step))) {
      const { path, before } = step;
      if (record.state !== "running")
        files.push({ path, effect: effectOf(step), ...(await cautionsFor(folder.root, step)) });
      else {
        const now = await inspect(folder.root, path);
        if (!sameContent(now?.entry, before)) files.push({ path, effect: now ? "copy-beside" : "bring-back" });
      }
    }
    const folders = record.state === "running" ? [] : record.steps.filter(isFolder).map(({ path }) => path);
    return { id, files, folders, unprotected: record.state === "unprotected" };
  });
}

/** Seals what reverting `steps` would take away, and gives the steps that the reverting itself makes. */
async function reverseOf(root: string, journal: Journal, steps: Step[]): Promise<Step[]> {
  const reverse: Step[] = [];
  for (const { path, before, after } of steps) {
    if (after?.kind === "file" && !(await journal.holds(after.hash))) {
      const bytes = readIfPossible(root, path);
      if (!bytes || hashOf(bytes) !== after.hash) continue;
      await journal.keep(bytes);
    }
    if (after?.kind !== "opaque") reverse.push({ path, before: after, after: before });
  }
  return reverse;
}

function readIfPossible(root: string, path: string): Uint8Array | undefined {
  try {
    return statWithin(root, path)?.isFile() ? readBytes(folderPath(root, path)).bytes : undefined;
  } catch {
    // A command can close a file or its folder to everyone. Undo must still be able to mend that.
    return undefined;
  }
}

/** Reverts `steps`, once the way back is recorded in `opposite`. */
async function revertReversibly(root: string, opposite: Journal, steps: Step[]): Promise<void> {
  const reverse = await reverseOf(root, opposite, steps);
  const position = await opposite.depth();
  const last = position > 0 ? await opposite.read(position - 1).catch(() => undefined) : undefined;
  // An attempt that was cut short has recorded it already.
  const isNew = reverse.length > 0 && JSON.stringify(last?.steps) !== JSON.stringify(reverse);
  await revert(root, opposite, steps, async () => {
    if (isNew) await opposite.write(position, { state: "done", steps: reverse });
  });
}

/** Reverts this Conversation's last change to the folder or, with `redo`, its last undo. */
export function undoLastChange(folder: Folder, { redo = false, planId, only }: UndoChoice = {}): Promise<Undone> {
  const { root, undo } = folder;
  return inTurn(root, async () => {
    const { journal, position, record, id } = await newest(folder, redo);
    if (planId !== undefined && planId !== id)
      throw new JuniorError("file_changed", "Another change has been made since, so nothing was reverted. Look again.");

    const { state } = record;
    const chosen = only && new Set(only);
    const isWanted = (step: Step): boolean => isFolder(step) || (chosen?.has(step.path) ?? effectOf(step) !== "leave");
    const steps = record.steps.filter(isWanted);
    const isDoubtful = (step: Step): boolean => state === "running" || effectOf(step) === "copy-beside";
    const certain = steps.filter((step) => !isDoubtful(step));
    await revertReversibly(root, new Journal(undo, root, redo ? "change" : "undone"), certain);
    const paths = [...certain.map((step) => step.path), ...(await bringBack(root, journal, steps.filter(isDoubtful)))];
    await journal.remove(position);
    const left = state === "running" ? [] : record.steps.filter((step) => !isWanted(step)).map(({ path }) => path);
    if (paths.length > 0) return { paths, ...(left.length > 0 && { left }) };

    // Going on to the change before it would let the user believe that the command had been undone.
    const cause =
      state === "unprotected"
        ? "The last command ran without a copy of the folder, as its approval said, so it cannot be undone."
        : chosen
          ? "Every file was left as it is."
          : "Every file from before the last command is intact. New files were left, since they may be your own work.";
    throw new JuniorError(
      "nothing_to_undo",
      `${cause}${position > 0 && !redo ? " Undo again to revert the change before it." : ""}`,
    );
  });
}
