import { LEVEL_COUNT, type Level, type List } from "../../build/list-counter.ts";
import { binaryLevel } from "../../build/word-97.ts";
import type { Characters } from "./characters.ts";
import { controlValue, type Group, hasControl, subgroups } from "./groups.ts";

/** The lists that `\ls` refers to. Most files also spell out each label, which then comes first. */
export function readLists(root: Group, characters: Characters): Map<number | undefined, List> {
  const definitions = subgroups(subgroups(root, "listtable")[0], "list");
  const byId = new Map(definitions.map((definition) => [controlValue(definition, "listid"), definition]));
  const uses = subgroups(subgroups(root, "listoverridetable")[0], "listoverride");
  return new Map(
    uses.map((use) => {
      const id = controlValue(use, "listid");
      const overrides = subgroups(use, "lfolevel");
      const defined = subgroups(byId.get(id), "listlevel").slice(0, LEVEL_COUNT);
      const levels = defined.map((definition, depth) => {
        const override = overrides[depth] ?? [];
        const level = readLevel(subgroups(override, "listlevel")[0] ?? definition, depth, characters);
        if (!hasControl(override, "listoverridestartat")) return level;
        return { ...level, overridesStart: true, start: controlValue(override, "levelstartat") ?? level.start };
      });
      return [controlValue(use, "ls"), { family: String(id), levels }];
    }),
  );
}

function readLevel(level: Group, depth: number, characters: Characters): Level {
  // A length byte leads the pattern.
  const text = characters.textOf(subgroups(level, "leveltext")[0] ?? []);
  return binaryLevel(controlValue(level, "levelnfc") ?? 0, {
    start: controlValue(level, "levelstartat") ?? 1,
    pattern: text.slice(1, 1 + text.charCodeAt(0)),
    isLegal: controlValue(level, "levellegal") === 1,
    restartAfter: controlValue(level, "levelnorestart") === 1 ? 0 : depth,
  });
}
