import {
  type Agent,
  createAccount,
  type DeviceOptions,
  pairWithCode,
  passphraseFrom,
  recoverWithKey,
} from "@junior-sealed/agent";
import { JuniorError } from "@junior-sealed/protocol";
import { type Command, Option } from "commander";
import { command, invalid } from "../command.ts";
import { interruptible } from "../terminal/interrupt.ts";
import type { Output } from "../terminal/output.ts";
import { askPassphrase, hasTerminal, readRecoveryKey } from "../terminal/prompts.ts";
import { reportRotation, rotating } from "../terminal/rotation-view.ts";
import { ALONE_NOTICE, usingAgent, withAgent, withDevice } from "../this-device.ts";
import { describeDevice } from "./devices.ts";

interface InitFlags {
  server?: string;
  invite?: string;
  pair?: string;
  recover?: boolean;
  name?: string;
  allowHttp?: boolean;
}

/** Rejects unless the key really left this process, since the caller erases it next. */
async function showRecoveryKey(output: Output, recoveryKey: string, rest: object = {}): Promise<void> {
  const advice =
    "Print it or put it in a password manager, away from this computer. It is shown once.\nIt opens all your history, and nobody can reset it for you.";
  output.result({ ...rest, recoveryKey }, ["Your recovery key:", "", `  ${recoveryKey}`, "", advice]);
  if (!(await output.drained()))
    throw invalid("The recovery key could not be printed. Run `junior-sealed recovery-key` again.");
}

async function join(
  output: Output,
  device: DeviceOptions,
  { server, invite, pair, recover, name, allowHttp }: InitFlags,
): Promise<Agent> {
  const where = { server, allowHttp, deviceName: name };
  if (recover) {
    const onSetAside = (path: string): void =>
      output.note(`The vault that would not open was moved, whole, to ${path}.`);
    return recoverWithKey(device, { ...where, recoveryKey: await readRecoveryKey(), onSetAside });
  }
  if (server === undefined) {
    if (invite !== undefined || pair !== undefined)
      throw invalid("--invite and --pair need --server, with your team's address.");
    return createAccount(device, where);
  }
  return interruptible((signal) => {
    if (pair !== undefined) return pairWithCode(device, { ...where, server, code: pair, signal });
    const onPrompt = ({ verificationUrl, userCode }: { verificationUrl: string; userCode: string }): void =>
      output.note(`To sign in, open ${verificationUrl} and enter the code ${userCode}`);
    return createAccount(device, { ...where, invite, signOn: { onPrompt, signal } });
  });
}

export function addAccountCommands(program: Command, output: Output): void {
  command(
    program,
    "init",
    "Set up this device: a new account, or another device of yours",
    "init --server https://junior.example.com --invite CODE",
  )
    .option("--server <url>", "your team's server; without it, history stays on this computer")
    .addOption(
      new Option("--invite <code>", "your invitation; without it, single sign-on").conflicts(["pair", "recover"]),
    )
    .addOption(
      new Option("--pair <code>", "the code that `devices pair` shows on your other device").conflicts("recover"),
    )
    .option("--recover", "use your recovery key, read from standard input")
    .option("--name <name>", "what to call this device; the default is the computer's name")
    .option("--allow-http", "accept a server that is reached by plain HTTP")
    .action((flags: InitFlags) =>
      withDevice(async (device) =>
        usingAgent(await join(output, device, flags), async (agent) => {
          const { accountId, deviceId, serverUrl, recoveryKeyUnseen } = agent.identity();
          output.line(
            serverUrl === null ? `This device is set up. ${ALONE_NOTICE}` : `This device is set up with ${serverUrl}.`,
          );
          if (recoveryKeyUnseen)
            return agent.devices.takeRecoveryKey((key) => showRecoveryKey(output, key, { accountId, deviceId }));
          output.result(
            { accountId, deviceId },
            flags.recover ? ["If a device was lost, cut it off now. List them: junior-sealed devices"] : [],
          );
        }),
      ),
    );

  command(program, "recovery-key", "Show a recovery key that has not been shown yet, or replace it", "recovery-key")
    .option("--replace", "make a new key and rotate; the current key is read from standard input")
    .action(({ replace }: { replace?: boolean }) =>
      withAgent(output, async ({ devices }) => {
        if (!replace) return devices.takeRecoveryKey((key) => showRecoveryKey(output, key));
        const current = await readRecoveryKey();
        const show = async (key: string): Promise<void> => {
          await showRecoveryKey(output, key);
          output.note("Keep the old key as well until this command has finished.");
        };
        reportRotation(
          output,
          await rotating(output, false, (options) => devices.replaceRecoveryKey(current, { ...options, show })),
        );
        output.note("The old key no longer works.");
        // Apart from the account's first device, one that no other device paired was added with a recovery key.
        for (const device of (await devices.list()).slice(1)) {
          if (device.pairedBy === null && device.status !== "revoked" && !device.current)
            output.note(["yellow", `An old key added ${describeDevice(device)}. If that was not you, revoke it.`]);
        }
      }),
    );

  command(
    program,
    "passphrase",
    "Change the vault's passphrase, or use one in place of the keychain",
    "passphrase",
  ).action(() =>
    withAgent(output, async (agent) => {
      const chosen =
        passphraseFrom(process.env, "JUNIOR_NEW_PASSPHRASE") ??
        (hasTerminal() ? await askPassphrase("create") : undefined);
      if (chosen === undefined) {
        throw new JuniorError(
          "invalid_setting",
          "Set JUNIOR_NEW_PASSPHRASE or JUNIOR_NEW_PASSPHRASE_FILE, or run this in a terminal.",
        );
      }
      await agent.changePassphrase(chosen);
      output.result({ changed: true }, ["The vault now opens with the new passphrase only."]);
    }),
  );
}
