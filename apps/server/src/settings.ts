// Reads the settings that several parts of the server share. A mistake is an error that names the setting.

import { readFileSync } from "node:fs";
import { DEFAULT_POLICY, JuniorError, type Policy, policySchema, toWirePattern } from "@junior-sealed/protocol";

/** Undefined when the embedded database is meant. The value can hold a password, so it is never shown. */
export function databaseUrl({ DATABASE_URL: url }: NodeJS.ProcessEnv): string | undefined {
  if (!url || /^postgres(ql)?:\/\//.test(url)) return url || undefined;
  throw new JuniorError("invalid_setting", "DATABASE_URL must look like postgres://user:password@host:5432/database.");
}

/** A variable that holds a whole number. Undefined when it is not set. */
export function wholeNumber(env: NodeJS.ProcessEnv, name: string, least: number, most: number): number | undefined {
  const text = env[name];
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new JuniorError("invalid_setting", `${name} must be a whole number from ${least} to ${most}.`);
}

/** The policy that JUNIOR_POLICY names, or the default. Any mistake is an error: a rule must never be half applied. */
export function readPolicy({ JUNIOR_POLICY: path }: NodeJS.ProcessEnv): Policy {
  if (!path) return DEFAULT_POLICY;
  const invalidPolicy = (what: string): JuniorError =>
    new JuniorError(
      "invalid_policy",
      `The policy file ${path} ${what}. Correct it, or JUNIOR_POLICY, and start again.`,
    );
  let json: unknown;
  try {
    json = JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    if (error instanceof SyntaxError) throw invalidPolicy("is not valid JSON");
    throw invalidPolicy(`cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
  // Editors use this one to find the JSON Schema.
  if (json instanceof Object && "$schema" in json) delete json.$schema;
  const { data, error } = policySchema.safeParse(json);
  if (data) return { ...data, allowedModels: data.allowedModels.map(toWirePattern) };
  const faults = error.issues.map((issue) =>
    issue.code === "unrecognized_keys"
      ? `${issue.keys.join(", ")}: no such field`
      : `${issue.path.join(".") || "the whole file"}: ${issue.message}`,
  );
  throw invalidPolicy(`has a mistake in ${faults.join("; ")}`);
}
