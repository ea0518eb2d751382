// The user's library on this device: one folder, named in the vault alone, so that no event or document can choose it.
import { isWithin, type Library, type Skill } from "@junior-sealed/local-tools";
import { LIBRARY } from "@junior-sealed/protocol";
import { checkChosenFolder, isStillThere } from "../device/grants.ts";
import { changePreferences, readPreferences } from "../device/preferences.ts";
import type { ThisDevice } from "../device/this-device.ts";
import { problemOf } from "../problem.ts";
import { SHIPPED_SKILLS } from "./shipped-skills.ts";

/** With the folder undefined, there is no library. */
export async function setLibrary(device: ThisDevice, folder: string | undefined): Promise<void> {
  const library = folder === undefined ? undefined : await checkChosenFolder(device, folder);
  await changePreferences(device.account.vault, { library });
}

/** The library's real path, or why it cannot be used beside the folder `matter`. Neither, when none is set. */
export async function locateLibrary(
  { account }: ThisDevice,
  matter?: string,
): Promise<{ root?: string; problem?: string }> {
  const { library: root } = await readPreferences(account.vault);
  if (root === undefined) return {};
  if (!(await isStillThere(account.vault, root)))
    return {
      problem:
        "Your library was moved or is not connected, so nothing in it is used. Reconnect it, or choose it again.",
    };
  // If the folders overlapped, the other side's files could become instructions, and an edit could rewrite them.
  if (matter !== undefined && (isWithin(matter, root) || isWithin(root, matter)))
    return { problem: "Your library overlaps this Conversation's folder, so it is not used here. Keep the two apart." };
  return { root };
}

/** What the library holds now. Undefined when none is set. One that cannot be used is empty, but for its problem. */
export async function readLibrary(device: ThisDevice, matter?: string): Promise<Library | undefined> {
  const { root, problem } = await locateLibrary(device, matter);
  const unusable = (why: string): Library => ({
    instructions: "",
    skills: [],
    questionSets: [],
    documents: [],
    problems: [why],
  });
  if (root === undefined) return problem === undefined ? undefined : unusable(problem);
  return device
    .readLibrary(root)
    .catch((error) => unusable(`${LIBRARY} could not be read. ${problemOf(error).message}`));
}

/** The library's own come first. */
export function skillsWith(library: Library | undefined): Skill[] {
  const all = [...(library?.skills ?? []), ...SHIPPED_SKILLS];
  return all.filter((skill, index) => all.findIndex(({ name }) => name === skill.name) === index);
}

/** The message that starts a skill. It holds the instructions, so that history shows what was followed. */
export function skillMessage({ name, instructions, path }: Skill, request: string): string {
  const beside = path ? ` Any file that it names is beside ${path}.` : "";
  return [`Use the skill ${name}. ${request}`.trim(), `The skill's instructions follow.${beside}`, instructions].join(
    "\n\n",
  );
}
