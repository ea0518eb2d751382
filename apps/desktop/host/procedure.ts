// The API is a set of named procedures. Each takes JSON, may send updates while it runs, and ends in a result.
import type { Agent } from "@junior-sealed/agent";
import { idSchema } from "@junior-sealed/protocol";
import { z } from "zod";
import type { Session } from "./session.ts";
import type { UnlockedApp } from "./unlocked-app.ts";

export interface Call<Update = never> {
  session: Session;
  /** Aborts when the page goes away or, for a procedure that needs the vault, when the app locks. */
  signal: AbortSignal;
  emit(update: Update): void;
  /** Sends an update and waits for the user's yes or no to it. Rejects if the call is aborted first. */
  confirm(update: Update): Promise<boolean>;
}

export interface UnlockedCall<Update = never> extends Call<Update> {
  app: UnlockedApp;
  agent: Agent;
}

export interface Procedure<Input = unknown, Result = unknown, Update = unknown> {
  input: z.ZodType<unknown, Input>;
  needsVault: boolean;
  run(input: unknown, call: Call<Update>): Promise<Result>;
}

/** A procedure that also works while the app is locked. */
export function anyTime<Schema extends z.ZodType, Result, Update = never>(
  input: Schema,
  run: (input: z.output<Schema>, call: Call<Update>) => Promise<Result>,
): Procedure<z.input<Schema>, Result, Update> {
  return { input, needsVault: false, run } as Procedure<z.input<Schema>, Result, Update>;
}

/** A procedure that is refused while the app is locked, and cut off when it locks. */
export function unlocked<Schema extends z.ZodType, Result, Update = never>(
  input: Schema,
  run: (input: z.output<Schema>, call: UnlockedCall<Update>) => Promise<Result>,
): Procedure<z.input<Schema>, Result, Update> {
  const withApp = (given: z.output<Schema>, call: Call<Update>): Promise<Result> => {
    const app = call.session.unlockedApp();
    return run(given, { ...call, app, agent: app.agent });
  };
  return { ...anyTime(input, withApp), needsVault: true };
}

export const nothing = z.object({});

/** Names a Conversation. Extend it for more. */
export const inConversation = z.object({ id: idSchema });

export const inFile = inConversation.extend({ path: z.string() });
