import { userInfo } from "node:os";
import { resolve } from "node:path";
import { serverHomeFrom } from "@junior-sealed/agent";
import { clockProblem } from "@junior-sealed/protocol";
import { type Admin, checkErasure, openAdmin, startServer } from "@junior-sealed/server";
import type { Command } from "commander";
import { command, invalid, iso, parsePort } from "../command.ts";
import { untilInterrupted } from "../terminal/interrupt.ts";
import { count, localTime, type Output, table } from "../terminal/output.ts";
import { confirm, hasTerminal } from "../terminal/prompts.ts";

const DEFAULT_PORT = 8787;
const DAY_MS = 86_400_000;

function parseDay(text: string): number {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time) || !iso(time)?.startsWith(text))
    throw invalid("--from and --to take a date written like 2026-12-31.");
  return time;
}

/** The server counts in milliseconds, in fields whose names end in `At`. */
function withIsoTimes(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (name, field) =>
    name.endsWith("At") && typeof field === "number" ? iso(field) : field,
  );
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    return `user ${process.getuid?.()}`;
  }
}

/** An administrator's command, which the audit log records under `--by`. */
function adminCommand(...args: Parameters<typeof command>): Command {
  return command(...args).option("--by <name>", "who is doing this, for the audit log", systemUser());
}

interface By {
  by: string;
}

async function withAdmin(work: (admin: Admin) => Promise<void>): Promise<void> {
  const admin = await openAdmin({ env: process.env, home: serverHomeFrom(process.env) });
  await work(admin).finally(() => admin.close());
}

function addAccountAdminCommands(server: Command, output: Output): void {
  adminCommand(server, "invite <email>", "Make a one-use invitation", "server invite counsel@example.com").action(
    (email: string, by: By) =>
      withAdmin(async (admin) => {
        const code = await admin.invite(email, by);
        output.result({ code }, [
          `${email} can join within a week, with:`,
          `  junior-sealed init --server URL --invite ${code}`,
        ]);
      }),
  );

  command(
    server,
    "accounts [email]",
    "List accounts, with their devices and Conversations",
    "server accounts counsel@example.com",
  ).action((email?: string) =>
    withAdmin(async (admin) => {
      const accounts = await admin.accounts(email);
      const lines = accounts.flatMap(({ id, email, status, devices, conversations }) => [
        `${email ?? "This computer's account"} (${status})  ${id}`,
        ...table(
          devices.map((device) => ["  device", device.id, device.status, `last seen ${localTime(device.lastSeenAt)}`]),
        ),
        ...table(
          conversations.map((row) => [
            "  Conversation",
            row.id,
            row.status,
            `last active ${localTime(row.lastActivityAt)}`,
          ]),
        ),
      ]);
      output.result(withIsoTimes(accounts), accounts.length ? lines : ["No accounts."]);
    }),
  );

  adminCommand(
    server,
    "suspend <device>",
    "Cut a device off at once. Its owner then revokes it",
    "server suspend DEVICE",
  ).action((id: string, by: By) =>
    withAdmin(async (admin) => {
      await admin.suspend(id, by);
      output.result({ deviceId: id, status: "suspended" }, [
        "Suspended. Its keys stay good until its owner runs `junior-sealed devices revoke`.",
      ]);
    }),
  );

  adminCommand(server, "reinstate <device>", "Lift a suspension", "server reinstate DEVICE").action(
    (id: string, by: By) =>
      withAdmin(async (admin) => {
        await admin.reinstate(id, by);
        output.result({ deviceId: id, status: "live" }, ["Reinstated."]);
      }),
  );

  adminCommand(
    server,
    "disable <account>",
    "Shut an account out. Its history expires as usual",
    "server disable ACCOUNT",
  ).action((id: string, by: By) =>
    withAdmin(async (admin) => {
      const result = await admin.disable(id, by);
      output.result(withIsoTimes({ accountId: id, status: "disabled", ...result }), ["Disabled."]);
      if (result.warning) output.note(["yellow", result.warning]);
    }),
  );

  adminCommand(server, "enable <account>", "Let a disabled account back in", "server enable ACCOUNT").action(
    (id: string, by: By) =>
      withAdmin(async (admin) => {
        await admin.enable(id, by);
        output.result({ accountId: id, status: "active" }, ["Enabled."]);
      }),
  );

  adminCommand(
    server,
    "reset <account>",
    "Delete an account that has lost every key, with all its history",
    "server reset ACCOUNT --yes",
  )
    .option("--yes", "do not ask first")
    .action(async (id: string, { yes, by }: By & { yes?: boolean }) => {
      if (!yes && !(hasTerminal() && (await confirm("This deletes all of the account's history, for good. Go on?")))) {
        throw invalid("Nothing was deleted. A reset deletes all of the account's history; add --yes to confirm it.");
      }
      await withAdmin(async (admin) => {
        const deleted = await admin.reset(id, { by });
        output.result({ accountId: id, deleted }, [
          `Deleted the account and ${count(deleted, "Conversation")}. Its owner can now be invited again.`,
        ]);
      });
    });
}

function addRetentionCommands(server: Command, output: Output): void {
  adminCommand(server, "purge", "Delete expired Conversations now", "server purge").action((by: By) =>
    withAdmin(async (admin) => {
      const purged = await admin.purge(by);
      output.result({ purged }, [`Purged ${count(purged, "Conversation")}.`]);
    }),
  );

  const hold = command(server, "hold", "List the legal holds in force", "server hold").action(() =>
    withAdmin(async (admin) => {
      const holds = await admin.holds();
      const rows = holds.map((held) => [
        held.conversationId ?? held.accountId,
        localTime(held.placedAt),
        held.by,
        held.matter ?? "",
      ]);
      output.result(
        withIsoTimes(holds),
        holds.length ? table([["ON", "PLACED", "BY", "MATTER"], ...rows]) : ["No Holds."],
      );
    }),
  );
  adminCommand(
    hold,
    "add <id>",
    "Stop a Conversation, or all of an account's, from being deleted",
    "server hold add ID --matter 2026-114",
  )
    .option("--matter <ref>", "the matter's reference; it is stored readable, so put nothing confidential in it")
    .action((id: string, flags: By & { matter?: string }) =>
      withAdmin(async (admin) =>
        output.result(withIsoTimes(await admin.addHold(id, flags)), ["The Hold is in place."]),
      ),
    );
  adminCommand(
    hold,
    "release <id>",
    "Release the Holds on a Conversation or an account",
    "server hold release ID",
  ).action((id: string, by: By) =>
    withAdmin(async (admin) => {
      const released = await admin.releaseHold(id, by);
      output.result(withIsoTimes({ released }), [
        `Released ${count(released.length, "Hold")}. Whatever is past its retention goes at the next purge.`,
      ]);
    }),
  );

  adminCommand(
    server,
    "audit",
    "Write the evidence bundle for an auditor, with report.html",
    "server audit --out ./2026-q4 --from 2026-10-01 --to 2026-12-31",
  )
    .requiredOption("--out <dir>", "a new or empty folder")
    .option("--from <date>", "the first day that the report covers, in UTC", parseDay)
    .option("--to <date>", "the last day that it covers", (text) => parseDay(text) + DAY_MS)
    .action(({ out, ...options }: By & { out: string; from?: number; to?: number }) =>
      withAdmin(async (admin) => {
        const bundle = await admin.audit(resolve(out), options);
        const verify = `Check it with the key that a user's device shows in \`status\`: junior-sealed audit verify ${out} --key KEY`;
        output.result(bundle, [`Wrote ${resolve(out, "report.html")}`, `Audit key: ${bundle.publicKey}`, verify]);
      }),
    );

  adminCommand(
    server,
    "restored",
    "Record that the database came from a backup. Run it before serving again",
    "server restored",
  )
    .option("--key-store-lost", "give up all history that a lost erasure key store held, and start with a new store")
    .action(({ by, keyStoreLost }: By & { keyStoreLost?: boolean }) =>
      withAdmin(async (admin) => {
        const { purged, keysDropped } = await admin.restored({ by, storeLost: keyStoreLost });
        output.result({ purged, keysDropped }, [
          `Recorded, and purged ${count(purged, "Conversation")}. Each user now runs \`junior-sealed restore accept\`.`,
        ]);
        if (keysDropped === 0) return;
        output.note([
          "yellow",
          `Dropped ${count(keysDropped, "conversation key")} whose erasure key no longer exists. That history cannot be opened.`,
        ]);
      }),
    );
}

function addErasureCommands(server: Command, output: Output): void {
  const erase = adminCommand(
    server,
    "erase",
    "Roll the erasure key now, and destroy the keys whose restore window has passed",
    "server erase",
  ).action((by: By) =>
    withAdmin(async (admin) => {
      const { epoch, destroyed } = await admin.erase(by);
      output.result({ epoch, destroyed }, [
        `Erasure key ${epoch} is current. Destroyed ${count(destroyed, "older key")}.`,
      ]);
      output.note([
        "yellow",
        "Losing the key store loses all history, Holds included. Back it up now, and keep no copy longer than the restore window.",
      ]);
    }),
  );
  command(
    erase,
    "check",
    "Count the conversation keys in a restored copy that the key store still opens. Changes nothing",
    "server erase check --database postgres://localhost/restored",
  )
    .requiredOption("--database <url>", "the restored copy")
    .action(async ({ database }: { database: string }) => {
      const { keys, opened } = await checkErasure(process.env, database);
      output.result({ keys, opened }, [
        `The copy holds ${count(keys, "conversation key")}. ${opened} can still be opened.`,
      ]);
    });
}

function addClockCommands(server: Command, output: Output): void {
  const clock = command(server, "clock", "Show whether the purge trusts the clock", "server clock").action(() =>
    withAdmin(async (admin) => {
      const doubt = await admin.clock();
      output.result(withIsoTimes({ trusted: !doubt, ...doubt }), [
        doubt ? clockProblem(doubt).message : "The clock is trusted.",
      ]);
    }),
  );
  adminCommand(
    clock,
    "confirm",
    "Vouch for this computer's date, so that the purge goes on",
    "server clock confirm --yes",
  )
    .option("--yes", "do not ask first")
    .action(async ({ yes, by }: By & { yes?: boolean }) => {
      const time = Date.now();
      const warning = `This computer says that it is ${localTime(time)}. Whatever has expired by then is deleted for good.`;
      if (!yes && !(hasTerminal() && (await confirm(`${warning} Is that the right date?`)))) {
        throw invalid(`Nothing was changed. ${warning} If that is the right date, add --yes.`);
      }
      await withAdmin(async (admin) => {
        const result = await admin.confirmClock({ time, by });
        output.result(result, [
          `${result.confirmed ? "Confirmed" : "The clock was not in doubt"}. Purged ${count(result.purged, "Conversation")}.`,
        ]);
      });
    });
}

export function addServerCommands(program: Command, output: Output): void {
  const server = command(program, "server", "Run and administer a team's server", "server start");
  command(
    server,
    "start",
    "Migrate, then serve. Uses DATABASE_URL, or else an embedded database",
    "server start --host 0.0.0.0 --port 8787",
  )
    .option("--host <host>", "the address to listen on", "127.0.0.1")
    .option("--port <port>", "0 picks a free one", parsePort, DEFAULT_PORT)
    .action(async ({ host, port }: { host: string; port: number }) => {
      const running = await startServer({ env: process.env, home: serverHomeFrom(process.env), host, port });
      const stopped = untilInterrupted();
      output.result({ url: running.url }, [`Listening on ${running.url}`]);
      await stopped;
      await running.close();
    });
  addAccountAdminCommands(server, output);
  addRetentionCommands(server, output);
  addErasureCommands(server, output);
  addClockCommands(server, output);
}
