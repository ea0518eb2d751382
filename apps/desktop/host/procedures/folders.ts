// Choosing a folder. Only the names of folders are read here; what is in one is read through its grant.
import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { writeSamples } from "@junior-sealed/agent";
import { idSchema, JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { nothing, unlocked } from "../procedure.ts";

const RECENT_FOLDERS = 4;

const userHome = (env: NodeJS.ProcessEnv): string => env.HOME || homedir();

function documentsFolder(env: NodeJS.ProcessEnv): string {
  const documents = join(userHome(env), "Documents");
  return existsSync(documents) ? documents : userHome(env);
}

async function subfolders(path: string): Promise<{ name: string; path: string }[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => {
    throw new JuniorError("folder_not_found", "That folder does not exist, or you may not open it. Choose another.");
  });
  const found = [];
  for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
    const child = join(path, entry.name);
    const target = entry.isSymbolicLink() ? await stat(child).catch(() => undefined) : entry;
    if (target?.isDirectory()) found.push({ name: entry.name, path: child });
  }
  return found.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

export const folders = {
  /** The folders of these Conversations, in their order. No other list is kept, so a path goes with its Conversations. */
  recentFolders: unlocked(z.object({ ids: z.array(idSchema) }), async ({ ids }, { agent }) => {
    const paths = new Set<string>();
    for (const id of ids) {
      const path = paths.size < RECENT_FOLDERS && (await agent.folderOf(id).catch(() => undefined));
      if (path && existsSync(path)) paths.add(path);
    }
    return [...paths];
  }),

  chooseFolder: unlocked(nothing, async (_, { session }) => ({ path: await session.options.shell?.chooseFolder?.() })),

  browse: unlocked(z.object({ path: z.string().optional() }), async ({ path: typed }, { session }) => {
    const { env } = session.options;
    const path = typed ? resolve(userHome(env), typed.replace(/^~(?=$|[\\/])/, ".")) : documentsFolder(env);
    return { path, parent: dirname(path) === path ? undefined : dirname(path), folders: await subfolders(path) };
  }),

  writeSamples: unlocked(nothing, async (_, { session }) => {
    const path = join(documentsFolder(session.options.env), "Junior Sealed samples");
    await writeSamples(path);
    return { path };
  }),
};
