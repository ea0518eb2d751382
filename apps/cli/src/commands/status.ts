import { runTrial, type Status, type TrialStep } from "@junior-sealed/agent";
import { describeDuration } from "@junior-sealed/protocol";
import type { Command } from "commander";
import { command } from "../command.ts";
import { interruptible } from "../terminal/interrupt.ts";
import type { Output } from "../terminal/output.ts";
import { withAgent } from "../this-device.ts";
import { shortId } from "./devices.ts";
import { WHOLE_FOLDER_NOTICE } from "./receipts.ts";

type Row = [name: string, ok: boolean, ...lines: string[]];

function erasureRow({ server, erasure }: Status): Row {
  if (!server.ok) return ["Erasure", false, "Unknown"];
  if (!erasure.ok) return ["Erasure", false, "Stopped", erasure.problem.message];
  if (!erasure.on) {
    return ["Erasure", false, "Off: deletion does not reach backups. Your administrator can turn it on"];
  }
  const when = erasure.withinSeconds ? `within ${describeDuration(erasure.withinSeconds)}` : "at once";
  const owed = erasure.rotationOwed
    ? ["Older Conversations are not covered yet. Run: junior-sealed devices rotate"]
    : [];
  return [
    "Erasure",
    owed.length === 0,
    `Deletion reaches copies of the database ${when}`,
    ...owed,
    ...(server.url ? [] : [WHOLE_FOLDER_NOTICE]),
  ];
}

function rowsOf(status: Status): Row[] {
  const { server, model, vault, sandbox, rotation, audit, policy, clock } = status;
  const problem = (check: Status["audit"] | Status["server"] | Status["model"]): string[] =>
    check.ok ? [] : [check.problem.message];
  const rotationNotes = [
    ...(server.ok ? [] : ["Unknown whether a rotation is unfinished or a device is suspended"]),
    ...(rotation.inProgress ? ["A rotation is unfinished. Run: junior-sealed devices finish"] : []),
    ...rotation.suspended.map(
      ({ id, name }) => `${name} is suspended but not revoked. Run: junior-sealed devices revoke ${shortId(id)}`,
    ),
  ];
  const unsaved = vault.recoveryKeyUnseen
    ? ["You have not saved your recovery key. Run: junior-sealed recovery-key"]
    : [];
  return [
    ["Server", server.ok, server.url ?? "Embedded: history is on this computer alone", ...problem(server)],
    [
      "Model",
      model.ok,
      ...(model.name ? [`${model.name} (${model.route})`, model.audience ?? ""] : []),
      ...problem(model),
    ],
    ["Vault", unsaved.length === 0, `${vault.path}, unlocked by ${vault.protection}`, ...unsaved],
    [
      "Sandbox",
      sandbox.passed,
      `${sandbox.backend}: ${sandbox.passed ? "passed its self-test" : "commands are off"}. ${sandbox.chosenBecause}`,
      ...(sandbox.passed ? [] : [sandbox.problem, sandbox.fix]),
    ],
    ["Keys", rotationNotes.length === 0, `Generation ${rotation.generation}`, ...rotationNotes],
    ["Audit key", audit.ok, audit.publicKey ?? "Not pinned yet", ...problem(audit)],
    [
      "Retention",
      policy !== null && clock.ok,
      policy ? `At most ${describeDuration(policy.retentionSeconds)} after the last activity` : "Unknown",
      ...(server.ok && !clock.ok ? [clock.problem.message] : []),
    ],
    erasureRow(status),
  ];
}

function showStep(output: Output, { ok, title, ms, problem }: TrialStep): void {
  output.line([ok ? "green" : "red", ok ? "✓ " : "✗ "], title.padEnd(34), ["dim", `${(ms / 1000).toFixed(1)} s`]);
  if (problem) output.line("  ", problem.message, ["dim", ` (${problem.code})`]);
}

export function addStatusCommand(program: Command, output: Output): void {
  command(program, "status", "Check the server, model, vault, sandbox and keys", "status --check")
    .option("--check", "also run a short real Turn on the sample contracts, and say which step fails")
    .action((options: { check?: boolean }) =>
      withAgent(output, async (agent) => {
        const status = await agent.status();
        for (const [name, ok, first = "", ...rest] of rowsOf(status)) {
          output.line([ok ? "green" : "yellow", ok ? "✓ " : "! "], ["bold", name.padEnd(11)], first);
          for (const line of rest) output.line(" ".repeat(13), line);
        }
        // A missing model or sandbox leaves the rest usable.
        if (![status.server, status.audit, status.erasure, status.clock].every(({ ok }) => ok)) output.exitCode = 1;
        if (!options.check) return output.result(status);

        output.line("\nA real Turn on the sample contracts:");
        const check = await interruptible((signal) =>
          runTrial(agent, { signal, onStep: (step) => showStep(output, step) }),
        );
        const failed = check.steps.find(({ ok }) => !ok);
        output.result({ ...status, check }, [failed ? `The check failed at: ${failed.title}.` : "Every step passed."]);
        if (failed) output.exitCode = 1;
      }),
    );
}
