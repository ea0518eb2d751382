import type { Agent, Device, DeviceReport, RotationOptions, RotationResult } from "@junior-sealed/agent";
import { JuniorError } from "@junior-sealed/protocol";
import type { Command } from "commander";
import { collect, command, invalid, iso } from "../command.ts";
import { interruptible } from "../terminal/interrupt.ts";
import { count, localTime, type Output, table } from "../terminal/output.ts";
import { confirm, hasTerminal } from "../terminal/prompts.ts";
import { CLEAR_FLAG, reportRotation, rotating } from "../terminal/rotation-view.ts";
import { withAgent } from "../this-device.ts";

interface RotationFlags {
  clearUnreadable?: boolean;
}

export const shortId = (id: string): string => id.slice(0, 12);
export const describeDevice = ({ id, name, addedAt }: Device): string =>
  `${name} (${shortId(id)}, added ${localTime(addedAt)})`;

function showReport(output: Output, { device, paired, wrote }: DeviceReport, keep: string[]): void {
  output.note(["bold", describeDevice(device)], `, last seen ${localTime(device.lastSeenAt)}.`);
  output.note(`It wrote in ${count(wrote.length, "Conversation")}${wrote.length ? ", most recently:" : "."}`);
  for (const { id, events, lastAt } of wrote.toSorted((a, b) => b.lastAt - a.lastAt).slice(0, 10)) {
    output.note(`  ${id}  ${count(events, "event")}, the last at ${localTime(lastAt)}`);
  }
  for (const other of paired) {
    const kept = keep.some((typed) => other.id.startsWith(typed.trim().toLowerCase()));
    output.note(`It paired ${describeDevice(other)}, which ${kept ? "stays" : "is revoked too unless you keep it"}.`);
  }
}

async function rotate(
  output: Output,
  flags: RotationFlags,
  work: (options: RotationOptions) => Promise<RotationResult>,
): Promise<void> {
  const result = await rotating(output, flags.clearUnreadable, work);
  reportRotation(output, result);
  output.result({ generation: result.generation });
}

async function revoke(
  output: Output,
  { devices }: Agent,
  id: string,
  flags: RotationFlags & { keep?: string[] },
): Promise<void> {
  const report = await devices.report(id);
  const keep = [...(flags.keep ?? [])];
  showReport(output, report, keep);
  if (hasTerminal() && !output.json && !report.device.current) {
    for (const other of flags.keep ? [] : report.paired)
      if (await confirm(`Do you have ${describeDevice(other)} with you, and want to keep it?`)) keep.push(other.id);
    if (!(await confirm(`Revoke ${report.device.name}?`))) throw new JuniorError("cancelled", "Nothing was revoked.");
  }
  await rotate(output, flags, (options) => devices.revoke(id, { ...options, keep }));
}

export function addDeviceCommands(program: Command, output: Output): void {
  const devices = command(program, "devices", "List the devices that can read your history", "devices").action(() =>
    withAgent(output, async (agent) => {
      const all = await agent.devices.list();
      const rows = all.map(({ id, status, lastSeenAt, name, current }) => [
        shortId(id),
        status,
        localTime(lastSeenAt),
        current ? `${name} (this device)` : name,
      ]);
      const json = all.map((device) => ({
        ...device,
        addedAt: iso(device.addedAt),
        lastSeenAt: iso(device.lastSeenAt),
      }));
      output.result(json, table([["ID", "STATUS", "LAST SEEN", "NAME"], ...rows]));
      for (const { id, name, status } of all) {
        if (status === "suspended")
          output.note([
            "yellow",
            `${name} is suspended, but its keys still work. Finish: junior-sealed devices revoke ${shortId(id)}`,
          ]);
      }
    }),
  );

  command(devices, "pair", "Show a code for adding another device, and wait for it", "devices pair").action(() =>
    withAgent(output, async (agent) => {
      const { serverUrl } = agent.identity();
      if (serverUrl === null) throw invalid("This account lives on this computer alone. Pairing needs a team server.");
      const onCode = (code: string): void =>
        output.result({ code }, [
          "On your new device, within ten minutes, run:",
          "",
          `  junior-sealed init --server ${serverUrl} --pair ${code}`,
          "",
          "Give this code to nobody else. Waiting…",
        ]);
      const { name } = await interruptible((signal) => agent.devices.pair({ onCode, signal }));
      output.note(`${name} can now read your history.`);
    }),
  );

  command(
    devices,
    "revoke <id>",
    "Cut off a lost device, and rotate every key that it held",
    "devices revoke 3f2a9c1b77d0",
  )
    .option("--keep <id>", "keep a device that the lost one paired; may be repeated", collect)
    .option(...CLEAR_FLAG)
    .action((id: string, flags: RotationFlags & { keep?: string[] }) =>
      withAgent(output, (agent) => revoke(output, agent, id, flags)),
    );

  command(devices, "rotate", "Rotate the keys, keeping every device", "devices rotate")
    .option(...CLEAR_FLAG)
    .action((flags: RotationFlags) => withAgent(output, (agent) => rotate(output, flags, agent.devices.rotate)));

  command(devices, "finish", "Finish a rotation that was cut short, on any of your devices", "devices finish")
    .option(...CLEAR_FLAG)
    .action((flags: RotationFlags) =>
      withAgent(output, (agent) => rotate(output, flags, agent.devices.finishRotation)),
    );

  const restore = command(program, "restore", "Deal with a server that was restored from a backup", "restore accept");
  command(restore, "accept [id]", "Accept what the restore lost, in one Conversation or in all", "restore accept")
    .option("--trust-revoked", "also accept events from a revoked device that can no longer be told from forgeries")
    .action((conversationId: string | undefined, flags: { trustRevoked?: boolean }) =>
      withAgent(output, async (agent) => {
        if (hasTerminal() && !output.json) {
          output.note(
            "Go on only if your administrator has told you of a restore, and on the device that last added or revoked another.",
          );
          if (!(await confirm("Accept the loss of what came after the backup?")))
            throw new JuniorError("cancelled", "Nothing was changed.");
        }
        const result = await rotating(output, false, (options) =>
          agent.devices.acceptRestore({ ...options, ...flags, conversationId }),
        );
        const lines = [
          ...(result.devicesRepaired
            ? ["The list of your devices was repaired, and the keys rotated. Check it: junior-sealed devices"]
            : []),
          ...(result.rotation?.complete === false ? ["Old keys remain. Finish: junior-sealed devices finish"] : []),
          ...result.shortened.map((id) => `${id} lost its newest events.`),
          ...result.lost.map((id) => `${id} was not in the backup, and is gone.`),
          ...result.refused.map(
            (id) =>
              `${id} stays closed: it is altered, has lost its keys, or ends in events from a revoked device (see --trust-revoked).`,
          ),
        ];
        output.result(result, lines.length ? lines : ["No Conversation lost anything."]);
        if (result.refused.length || result.rotation?.complete === false) output.exitCode = 1;
      }),
    );
}
