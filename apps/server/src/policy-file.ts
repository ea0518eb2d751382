import { readFileSync } from "node:fs";
import { DEFAULT_POLICY, JuniorError, type Policy, policySchema, toWirePattern } from "@junior-sealed/protocol";

/** The policy that JUNIOR_POLICY names, or the default. Any mistake is an error: a rule must never be half applied. */
export function readPolicy({ JUNIOR_POLICY: path }: NodeJS.ProcessEnv): Policy {
  if (!path) return DEFAULT_POLICY;
  const mistake = (what: string): JuniorError =>
    new JuniorError(
      "invalid_policy",
      `The policy file ${path} ${what}. Correct it, or JUNIOR_POLICY, and start again.`,
    );
  let json: unknown;
  try {
    json = JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    if (error instanceof SyntaxError) throw mistake("is not valid JSON");
    throw mistake(`cannot be read (${(error as NodeJS.ErrnoException).code})`);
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
  throw mistake(`has a mistake in ${faults.join("; ")}`);
}
