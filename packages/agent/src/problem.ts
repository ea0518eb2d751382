import { errorWords, JuniorError, type Problem } from "@junior-sealed/protocol";

export type { Problem };

/** Only our own errors keep their words. Anyone else's may quote the input that upset it. */
export function problemOf(error: unknown): Problem {
  if (error instanceof JuniorError) {
    const { code, message, remedy } = error;
    return { code, message, ...(remedy && { remedy }) };
  }
  const { code, name } = (error ?? {}) as { code?: unknown; name?: unknown };
  if (code === "ENOSPC" || code === "EDQUOT")
    return { code: "disk_full", message: "The disk is full. Free some space and try again." };
  const kind = [code, name].find((word) => typeof word === "string" && /^\w{1,40}$/.test(word)) ?? "unknown";
  const cause = `Something unexpected went wrong (${kind}). What was saved is safe.`;
  if (code === "EACCES" || code === "EROFS" || code === "ENOTDIR")
    return { code: "internal", ...errorWords(cause, "check-home") };
  return { code: "internal", message: `${cause} Try again, and report it if it goes on.` };
}
