import { z } from "zod";
import { fromWirePattern } from "./providers.ts";
import { modeSchema } from "./tools.ts";

export const MAX_RETENTION_SECONDS = 14 * 86_400;

export const retentionSchema = z.int().min(1).max(MAX_RETENTION_SECONDS);

/** The policy file. Every field is optional; a server's policy can only narrow what a device does. */
export const policySchema = z.strictObject({
  retentionSeconds: retentionSchema
    .default(MAX_RETENTION_SECONDS)
    .describe("A Conversation expires this long after its last activity, unless its owner chose less."),
  purgeIntervalSeconds: z
    .int()
    .min(1)
    .max(86_400)
    .default(300)
    .describe("How often expired Conversations are deleted."),
  highestMode: modeSchema.default("read-write").describe("The most that a Folder Grant may allow."),
  allowedModels: z
    .array(
      z
        .string()
        .regex(
          /^(\*|(anthropic|openai|gateway|openai-compatible)\/[\w.:/@*-]{1,200}|(azure|bedrock|vertex)\/[\w.:/@*-]{1,190})$/,
        ),
    )
    .max(100)
    .default(["*"])
    .describe("Models that may be used, as provider/model. A * matches any text."),
  allowDirectModels: z.boolean().default(true).describe("Whether a device may call a model without the relay."),
  allowYes: z.boolean().default(true).describe("Whether --yes may answer approvals."),
  allowBash: z.boolean().default(true).describe("Whether commands may run, in the sandbox."),
  allowExport: z.boolean().default(true).describe("Whether a user may save an unsealed copy of a Conversation."),
  allowAcp: z.boolean().default(true).describe("Whether editors may drive the agent. They keep plaintext transcripts."),
  guardian: z.boolean().default(false).describe("Whether a second model call reviews each write and command."),
  approvalSeconds: retentionSchema.default(86_400).describe("An unanswered approval expires after this long."),
  requestsPerMinute: z.int().min(1).max(1e9).default(6000).describe("Requests that one account may make."),
  relayTokensPerHour: z.int().min(1).max(1e12).default(20_000_000).describe("Tokens that one account may relay."),
});
export type Policy = z.infer<typeof policySchema>;

export const DEFAULT_POLICY: Policy = policySchema.parse({});

/** Whether the policy lets anyone use this model. */
export function allowsModel(policy: Policy, { provider, model }: { provider: string; model: string }): boolean {
  const name = `${provider}/${model}`;
  return policy.allowedModels.map(fromWirePattern).some((pattern) => {
    const [first = "", ...rest] = pattern.split("*");
    const last = rest.pop();
    if (last === undefined) return name === first;
    let position = name.startsWith(first) ? first.length : -1;
    for (const piece of rest) {
      const found = position < 0 ? -1 : name.indexOf(piece, position);
      position = found < 0 ? -1 : found + piece.length;
    }
    return position >= 0 && name.length - last.length >= position && name.endsWith(last);
  });
}
