import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import {
  type Agent,
  type Conversation,
  problemOf,
  type Skill,
  skillMessage,
  skillsWith,
  type TurnResult,
} from "@junior-sealed/agent";
import type { Command } from "commander";
import { command, invalid } from "../command.ts";
import type { Output } from "../terminal/output.ts";
import { ask, hasTerminal } from "../terminal/prompts.ts";
import { runOnTerminal, showEnding, showQuotations, turnJson } from "../terminal/turn-view.ts";
import { withAgent } from "../this-device.ts";
import { conversationFor, type TurnFlags, withTurnFlags } from "../turn-flags.ts";
import { LEFT_BY_UNDO } from "./conversations.ts";

const RECALLED_ITEMS = 4;

interface ChatFlags extends TurnFlags {
  prompt?: string;
  /** False for --no-library. */
  library?: string | false;
}

function report(output: Output, result: TurnResult): void {
  output.result(turnJson(result));
  showEnding(output, result);
}

function sayHowToContinue(output: Output, id: string): void {
  if (!output.json) output.note(["dim", `To continue: junior-sealed chat --conversation ${id}`]);
}

async function applyLibraryFlag(agent: Agent, { library }: ChatFlags): Promise<void> {
  if (library !== undefined) await agent.setLibrary(library === false ? undefined : library);
}

/** The skills on offer. It also warns of whatever in the library cannot be used. */
async function skillsFor(output: Output, agent: Agent, conversation: Conversation): Promise<Skill[]> {
  const library = await agent.library((await conversation.overview()).folder?.path);
  const problems = library?.problems ?? [];
  // Off a terminal, standard error is often a log, and a problem may name a file.
  if (process.stderr.isTTY) for (const problem of problems) output.note(["yellow", problem]);
  else if (problems.length > 0)
    output.note("Some or all of your library cannot be used. Run chat on a terminal to see why.");
  return skillsWith(library);
}

/** `/NAME and a request` starts the skill of that name. Anything else is sent as it is. */
function withSkill(typed: string, skills: Skill[]): string {
  const skill = skills.find(({ name }) => `${typed.trim().replace(/\s/g, " ")} `.startsWith(`/${name} `));
  return skill
    ? skillMessage(
        skill,
        typed
          .trim()
          .slice(skill.name.length + 1)
          .trim(),
      )
    : typed;
}

async function* messages(): AsyncIterable<string> {
  if (!hasTerminal()) return yield* createInterface({ input: process.stdin });
  const history: string[] = [];
  for (;;) {
    process.stderr.write("\n");
    const line = await ask("> ", { history });
    if (line === undefined) return;
    yield line;
  }
}

async function introduce(output: Output, conversation: Conversation, audience: string): Promise<void> {
  const { folder, turn } = await conversation.overview();
  // Notices are recalled too, because only a notice says that a reply was cut short.
  const spoken = conversation.transcript().filter((item) => item.kind !== "tool");
  for (const item of spoken.slice(-RECALLED_ITEMS)) {
    output.line([item.kind === "notice" ? "yellow" : "dim", item.kind === "user" ? `> ${item.text}` : item.text]);
    if (item.kind === "assistant") showQuotations(output, item.quotations);
    output.line();
  }
  output.note([
    "bold",
    folder
      ? `${folder.path ?? `${folder.name}, on another device`} (${folder.mode})`
      : "No folder. Start with --folder to work on documents.",
  ]);
  output.note([
    "dim",
    `${audience}\nCtrl-C stops a reply. /skills lists the skills, /undo reverts the last change, /resume carries on, and /exit or Ctrl-D quits.`,
  ]);
  if (turn !== "idle") output.note(["yellow", "The last question is unfinished. Type /resume to carry on with it."]);
}

async function undo(output: Output, conversation: Conversation): Promise<void> {
  const { paths, left = [] } = await conversation.undo();
  output.line(`Undid the last change: ${paths.join(", ")}`);
  if (left.length > 0) output.line(`${LEFT_BY_UNDO} ${left.join(", ")}`);
}

async function chatInteractively(output: Output, agent: Agent, flags: ChatFlags): Promise<void> {
  await applyLibraryFlag(agent, flags);
  const { audience } = await agent.model();
  const conversation = await conversationFor(output, agent, flags, "");
  await introduce(output, conversation, audience);
  const skills = await skillsFor(output, agent, conversation);
  for await (const typed of messages()) {
    const line = typed.trim();
    if (line === "/exit" || line === "/quit") break;
    try {
      if (line === "/undo") await undo(output, conversation);
      else if (line === "/skills")
        for (const { name, description } of skills) output.line(["bold", `/${name}`], ` ${description}`);
      else if (line === "/resume")
        showEnding(output, await runOnTerminal(output, flags.yes, (options) => conversation.resume(options)));
      else if (line)
        showEnding(
          output,
          await runOnTerminal(output, flags.yes, (options) => conversation.send(withSkill(line, skills), options)),
        );
    } catch (error) {
      output.failure(problemOf(error));
    }
    // With nobody watching, the next line would bury this one's failure, or cancel its approval.
    if (output.exitCode !== 0 && !hasTerminal()) break;
  }
  if (hasTerminal()) output.exitCode = 0;
  sayHowToContinue(output, conversation.id);
}

export function addChatCommands(program: Command, output: Output): void {
  const example = 'chat --folder ./contracts -p "Which contracts renew automatically?"';
  withTurnFlags(command(program, "chat", "Ask about a folder: one question with -p, or else interactively", example))
    .option("--conversation <id>", "continue this Conversation, with its folder and mode")
    .option("-p, --prompt <text>", "ask this and exit; - reads it from standard input")
    .option("--library <dir>", "set this device's folder of playbooks, instructions and skills, from now on")
    .option("--no-library", "stop using a library on this device")
    .action(async ({ prompt, ...flags }: ChatFlags) => {
      if (prompt === undefined && !output.json)
        return withAgent(output, (agent) => chatInteractively(output, agent, flags));
      if (prompt === undefined && process.stdin.isTTY) throw invalid("With --json, give the question with -p.");
      const question = prompt === undefined || prompt === "-" ? await text(process.stdin) : prompt;
      if (!question.trim()) throw invalid("The question is empty. Give one with -p.");
      await withAgent(output, async (agent) => {
        await applyLibraryFlag(agent, flags);
        // Before anything is created, so that a missing model leaves no empty Conversation behind.
        if (flags.conversation === undefined) await agent.model();
        const conversation = await conversationFor(output, agent, flags, question);
        const message = withSkill(question, await skillsFor(output, agent, conversation));
        report(output, await runOnTerminal(output, flags.yes, (options) => conversation.send(message, options)));
        sayHowToContinue(output, conversation.id);
      });
    });

  withTurnFlags(
    command(program, "resume <id>", "Continue a parked or interrupted Turn, or retry a failed one", "resume ID"),
  ).action((id: string, flags: TurnFlags) =>
    withAgent(output, async (agent) => {
      const conversation = await conversationFor(output, agent, { ...flags, conversation: id }, "");
      const before = conversation.events.length;
      const result = await runOnTerminal(output, flags.yes, (options) => conversation.resume(options));
      const streamed = conversation.events.slice(before).some(({ type }) => type === "assistant_message");
      if (!streamed && result.reply) {
        output.line(result.reply);
        showQuotations(output, result.quotations);
      }
      report(output, result);
    }),
  );
}
