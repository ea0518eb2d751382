import { DocumentError } from "@junior-sealed/documents";
import { JuniorError } from "@junior-sealed/protocol";

/** The system's name for an error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return typeof code === "string" && /^E[A-Z]{2,15}$/.test(code) ? code : undefined;
}

/** Any error as one of ours. A library's or the system's message may hold content or outside paths, so it is dropped. */
export function explain(error: unknown, subject: string): JuniorError {
  if (error instanceof JuniorError) return error;
  if (error instanceof DocumentError) return new JuniorError(error.code, error.message);
  if (error instanceof Error && error.name === "AbortError") return cancelled();
  const code = systemCode(error);
  switch (code) {
    case "ENOENT":
    case "ENOTDIR":
      return new JuniorError("file_not_found", `${subject}: there is no such file or folder. Check the name.`);
    case "EACCES":
    case "EPERM":
      return new JuniorError("tool_failed", `${subject}: the system denied access. Check the file's permissions.`);
    case "EROFS":
      return new JuniorError("tool_failed", `${subject}: the folder is on a read-only disk. Work on a copy elsewhere.`);
    case "EBUSY":
      return new JuniorError("file_open", `${subject}: another program holds the file. Close it there and try again.`);
    case "ENOSPC":
    case "EDQUOT":
      return new JuniorError("tool_failed", `${subject}: the disk is full. Free some space and try again.`);
    case "ENAMETOOLONG":
      return new JuniorError("invalid_arguments", `${subject}: the name is too long. Use a shorter one.`);
    default:
      return new JuniorError(
        "tool_failed",
        `${subject}: an unexpected error occurred${code ? ` (${code})` : ""}. Try again, or try another copy of the file.`,
      );
  }
}

export function cancelled(): JuniorError {
  return new JuniorError("cancelled", "The call was cancelled before it finished.");
}

export function throwIfCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw cancelled();
}

/** Runs `work`, and gives any failure as a JuniorError about `subject`. */
export async function explained<Result>(subject: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw explain(error, subject);
  }
}
