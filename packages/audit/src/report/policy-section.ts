import { describeDuration, fromWirePattern, type Policy } from "@junior-sealed/protocol";
import { dateAndTime, number } from "../words.ts";
import type { ReportFacts } from "./facts.ts";
import { type Html, html, nowrap, table } from "./html.ts";

const allowed = (isAllowed: boolean): string => (isAllowed ? "Allowed" : "Not allowed");

/** Typed by field, so that a new rule cannot be left out of the report. */
function inWords(policy: Policy): Record<keyof Policy, [rule: string, value: string]> {
  return {
    retentionSeconds: ["Kept after last activity", describeDuration(policy.retentionSeconds)],
    purgeIntervalSeconds: ["Time between purges", describeDuration(policy.purgeIntervalSeconds)],
    allowedModels: [
      "Models",
      policy.allowedModels.includes("*") ? "Any" : policy.allowedModels.map(fromWirePattern).join(", ") || "None",
    ],
    allowDirectModels: ["Calling a model directly", allowed(policy.allowDirectModels)],
    allowExport: ["Exporting a readable copy", allowed(policy.allowExport)],
    allowAcp: ["Editors that keep transcripts", allowed(policy.allowAcp)],
    highestMode: ["Changing files", allowed(policy.highestMode === "read-write")],
    allowBash: ["Commands, in a sandbox", allowed(policy.allowBash)],
    allowYes: ["Approving in advance", allowed(policy.allowYes)],
    guardian: ["A second model reviews changes", policy.guardian ? "Yes" : "No"],
    approvalSeconds: ["Approvals lapse after", describeDuration(policy.approvalSeconds)],
    requestsPerMinute: ["Requests a minute, each account", number(policy.requestsPerMinute)],
    relayTokensPerHour: ["Tokens an hour, each account", number(policy.relayTokensPerHour)],
  };
}

function describeChange({ policy, before }: ReportFacts["policyChanges"][number]): string {
  if (!before) return `First policy, with a retention of ${describeDuration(policy.retentionSeconds)}`;
  const earlier = Object.values(inWords(before));
  return Object.values(inWords(policy))
    .flatMap(([rule, value], position) => {
      const was = earlier[position]?.[1];
      return was === value ? [] : `${rule}: ${was} → ${value}`;
    })
    .join("; ");
}

export function policySection({ policy, policyChanges }: ReportFacts): Html {
  const rules = Object.values(inWords(policy)).map(
    ([rule, value]) => html`<div><dt>${rule}</dt><dd>${value}</dd></div>`,
  );
  const changes = table(
    policyChanges.toReversed(),
    { Recorded: ({ time }) => nowrap(dateAndTime(time)), "Change of policy": describeChange },
    { empty: "The policy did not change in this period." },
  );
  return html`<p>An owner may choose a shorter retention for a Conversation, never a longer one. Only a Hold suspends deletion.</p>
<dl class="rules">${rules}</dl>${changes}`;
}
