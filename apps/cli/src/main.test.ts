import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { buildProgram } from "./main.ts";
import { Output } from "./terminal/output.ts";

const everyCommand = (command: Command, path: string[] = []): [string, Command][] =>
  command.commands.flatMap((child) => [
    [[...path, child.name()].join(" "), child],
    ...everyCommand(child, [...path, child.name()]),
  ]);

test("every command has help with an example of itself, and a place in the manual", () => {
  const manual = readFileSync(new URL("../../../docs/using/cli.md", import.meta.url), "utf8");
  const commands = everyCommand(buildProgram(new Output(false)));
  expect(commands.map(([name]) => name)).toContain("server hold add");
  for (const [name, command] of commands) {
    const help: string[] = [];
    command.configureOutput({ writeOut: (text) => help.push(text) }).outputHelp();
    expect(help.join("")).toContain(`Example:\n  junior-sealed ${name}`);
    expect(manual).toContain(`\`${name}`);
  }
});
