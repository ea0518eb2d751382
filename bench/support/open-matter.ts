// A folder of contracts with its sealed cache, and the searches that are timed over it.
import { openSealedStore } from "@junior-sealed/client-vault";
import { blobSealer, type VaultKey } from "@junior-sealed/crypto-envelope/seal";
import { createToolbox, type Toolbox } from "@junior-sealed/local-tools";
import type { ToolDetails } from "@junior-sealed/protocol";

export const PHRASE = "force majeure";

/** A folder of contracts, with its cache's folder and key. */
export interface Matter {
  root: string;
  cache: string;
  key: string;
  paths: string[];
}

export function open({ root, cache, key }: Omit<Matter, "paths">): Toolbox {
  const sealer = blobSealer(Buffer.from(key, "hex") as Uint8Array as VaultKey, "cache");
  const store = openSealedStore(cache, sealer, { maxBytes: 2 ** 30 });
  return createToolbox({ root, mode: "read-only", author: "", cache: store, undo: store });
}

/** The number of files that hold the phrase. */
export async function search(toolbox: Toolbox, pattern = PHRASE): Promise<number> {
  const { details } = await toolbox.run("grep", { pattern, ignoreCase: true });
  const { files, unread } = details as ToolDetails<"grep">;
  if (unread.length > 0) throw new Error(`The search did not read every file: ${unread[0]?.reason}`);
  return files.length;
}

export async function rankedSearch(toolbox: Toolbox): Promise<void> {
  const { details, text } = await toolbox.run("searchPassages", { query: "change of control" });
  if (!(details as ToolDetails<"searchPassages">)?.passages.length) throw new Error(`Nothing was ranked: ${text}`);
}
