// What an administrator can do. Input and results are plain JSON, since on PGlite they may cross to another process.
import { hashSchema, JuniorError, serverError } from "@junior-sealed/protocol";
import {
  addHold,
  announceCutOff,
  clockDoubt,
  confirmClock,
  createInvitation,
  type Database,
  type Erasure,
  exportAudit,
  listAccounts,
  listHolds,
  loadAuditKey,
  noSuchAccount,
  noSuchDevice,
  purge,
  recordAudit,
  recordRestore,
  releaseHold,
  resetAccount,
  setAccountDisabled,
  setDeviceSuspended,
} from "@junior-sealed/server-store";
import { z } from "zod";
import { emailSchema } from "../identity-claims.ts";

export interface AdminContext {
  db: Database;
  erasure: Erasure;
  home: string;
}

type Operation<Input, Result> = (context: AdminContext, input: Input) => Promise<Result>;

const typed = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,254}$/u);
const anyId = z.string().trim().toLowerCase();
const hash = anyId.pipe(hashSchema);
const by = typed;

const MISTAKES: Record<string, () => JuniorError> = {
  email: () => new JuniorError("invalid_request", "That is not an email address. Write it like counsel@example.com."),
  by: () => new JuniorError("invalid_request", "--by takes one line of 1 to 254 characters. Nothing was changed."),
  matter: () =>
    new JuniorError("invalid_request", "--matter takes one line of 1 to 254 characters. Nothing was changed."),
  deviceId: noSuchDevice,
  accountId: noSuchAccount,
};

function operation<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  run: Operation<z.output<z.ZodObject<Shape>>, Result>,
): Operation<z.input<z.ZodObject<Shape>>, Result> {
  return async (context, input) => {
    const { data, error } = z.object(shape).safeParse(input);
    if (error) throw MISTAKES[String(error.issues[0]?.path[0])]?.() ?? serverError("invalid_request");
    return run(context, data);
  };
}

/** The embedded database erases before a command returns. A team server waits for its daily roll. */
async function eraseIfEmbedded({ erasure }: AdminContext): Promise<void> {
  if (erasure.settings.embedded) await erasure.advance();
}

async function purgeAndErase(context: AdminContext): Promise<number> {
  const purged = await purge(context.db);
  await eraseIfEmbedded(context);
  return purged;
}

const OPERATIONS = {
  invite: operation({ email: emailSchema, by }, ({ db }, { email, by }) =>
    db.transaction(async (tx) => {
      const code = await createInvitation(tx, { email });
      await recordAudit(tx, { kind: "admin", action: "invited", accountId: null, by });
      return code;
    }),
  ),
  /** A device invites itself to its own server. */
  inviteLocally: operation({}, ({ db }) => createInvitation(db, { email: null })),
  accounts: operation({ email: emailSchema.optional() }, ({ db }, { email }) => listAccounts(db, email)),
  suspend: operation({ deviceId: hash, by }, ({ db }, { deviceId, by }) =>
    setDeviceSuspended(db, deviceId, { suspended: true, by }),
  ),
  reinstate: operation({ deviceId: hash, by }, ({ db }, { deviceId, by }) =>
    setDeviceSuspended(db, deviceId, { suspended: false, by }),
  ),
  disable: operation({ accountId: hash, by }, async ({ db }, { accountId, by }) => {
    await setAccountDisabled(db, accountId, { disabled: true, by });
    const holds = await listHolds(db, accountId);
    const warning =
      "This account has history under a legal hold. Only its owner's device or recovery key can produce that history: secure one of them, and enable the account for the export.";
    return { holds, warning: holds.length > 0 ? warning : null };
  }),
  enable: operation({ accountId: hash, by }, ({ db }, { accountId, by }) =>
    setAccountDisabled(db, accountId, { disabled: false, by }),
  ),
  reset: operation({ accountId: hash, by }, async (context, { accountId, by }) => {
    const deleted = await resetAccount(context.db, accountId, by);
    await announceCutOff(context.db);
    await eraseIfEmbedded(context);
    return deleted;
  }),
  purge: operation({ by }, async (context, { by }) => {
    await context.db.transaction((tx) => recordAudit(tx, { kind: "admin", action: "purged", accountId: null, by }));
    return purgeAndErase(context);
  }),
  erase: operation({ by }, async ({ db, erasure }, { by }) => {
    if (!erasure.settings.store) {
      throw new JuniorError(
        "invalid_setting",
        "No erasure key store is named, so nothing was erased. Set JUNIOR_ERASURE_STORE as it is on the replicas.",
      );
    }
    const outcome = await erasure.rollNow();
    await db.transaction((tx) => recordAudit(tx, { kind: "admin", action: "rolled", accountId: null, by }));
    return outcome;
  }),
  clock: operation({}, ({ db }) => clockDoubt(db)),
  confirmClock: operation({ time: z.number(), by }, async (context, input) => {
    const confirmed = await confirmClock(context.db, input);
    return { confirmed, purged: await purgeAndErase(context) };
  }),
  addHold: operation({ id: anyId, by, matter: typed.optional() }, ({ db }, { id, ...note }) => addHold(db, id, note)),
  releaseHold: operation({ id: anyId, by }, ({ db }, { id, by }) => releaseHold(db, id, { by })),
  holds: operation({}, ({ db }) => listHolds(db)),
  restored: operation({ by, storeLost: z.boolean().optional() }, async ({ db, erasure }, options) => {
    await recordRestore(db, options.by);
    const keysDropped = await erasure.takeOver(options);
    const purged = await purge(db);
    if (!erasure.settings.readOnly) await erasure.advance();
    return { purged, keysDropped };
  }),
  audit: operation(
    { out: z.string(), from: z.number().optional(), to: z.number().optional(), by },
    async ({ db, home }, { out, by, ...period }) => {
      const { writeBundle } = await import("@junior-sealed/audit");
      return exportAudit(db, await loadAuditKey(db, home), by, (snapshot) => writeBundle(snapshot, out, period));
    },
  ),
};

export type Operations = typeof OPERATIONS;

export function perform(context: AdminContext, name: string, input: unknown): Promise<unknown> {
  if (!Object.hasOwn(OPERATIONS, name)) throw serverError("route_not_found");
  return OPERATIONS[name as keyof Operations](context, input as never);
}
