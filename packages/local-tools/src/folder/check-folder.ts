import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { JuniorError } from "@junior-sealed/protocol";
import { systemCode } from "../failure.ts";
import { isWithin, realLocation } from "./real-paths.ts";

/** The real path of a folder that may be granted. `home` is JUNIOR_HOME, which need not exist yet. */
export async function checkFolder(path: string, { home }: { home: string }): Promise<string> {
  const folder = await realFolder(path);
  const refuse = (reason: string): JuniorError =>
    new JuniorError("folder_refused", `${path} ${reason}. Choose a folder that holds only the documents to work on.`);
  if (dirname(folder) === folder) throw refuse("is the root of the disk");
  if (isWithin(folder, realLocation(homedir()))) throw refuse("is or contains your home folder");
  const state = realLocation(home);
  if (isWithin(folder, state) || isWithin(state, folder)) {
    throw new JuniorError(
      "folder_refused",
      `${path} overlaps the folder where Junior Sealed keeps its keys.`,
      "avoid-home",
    );
  }
  return folder;
}

async function realFolder(path: string): Promise<string> {
  let problem = "is a file, not a folder";
  try {
    const real = await realpath(path);
    if ((await stat(real)).isDirectory()) return real;
  } catch (error) {
    problem = systemCode(error) === "EACCES" ? "cannot be opened with your permissions" : "does not exist";
  }
  throw new JuniorError(
    "folder_not_found",
    `${path || "The folder"} ${problem}. Choose the folder with the documents.`,
  );
}
