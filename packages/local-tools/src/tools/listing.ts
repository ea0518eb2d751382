import type { Entry, Obstacle } from "../folder/list-entries.ts";
import { mayBeInCloud } from "../folder/placeholders.ts";
import { RESULT_LIMIT } from "../tool.ts";

/** What a result's lines may fill, leaving room for its closing notes. */
export const ROOM = RESULT_LIMIT - 1000;

/** As many of `lines` as fit in `room` characters, from the first. */
export function fitting(lines: Iterable<string>, room: number): string[] {
  const kept: string[] = [];
  let left = room;
  for (const line of lines) {
    left -= line.length + 1;
    if (left < 0) break;
    kept.push(line);
  }
  return kept;
}

/** Such as `1 file` or `3 files`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Such as `Leases/` or `NDA.docx (19 KB)`. */
export function showEntry(entry: Entry): string {
  if ("problem" in entry) return `${entry.path} (${showObstacle(entry)})`;
  const { path, stats } = entry;
  if (stats.isDirectory()) return `${path}/`;
  if (!stats.isFile()) return `${path} (not a document)`;
  if (entry.inner) return entry.size === undefined ? path : `${path} (${showSize(entry.size)})`;
  return `${path} (${showSize(stats.size)}${mayBeInCloud(entry.real, stats) ? ", may not be downloaded" : ""})`;
}

function showObstacle({ problem }: Obstacle): string {
  if (problem.code === "file_not_downloaded") return "not downloaded";
  return problem.code === "outside_folder" ? "a link to nothing inside the folder" : "not opened";
}

function showSize(bytes: number): string {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
