// Each action in the audit log, in the words of the report and of actions.csv.
import { describeDuration } from "@junior-sealed/protocol";
import type { Action } from "../verify/ledger.ts";
import { moment } from "../words.ts";

const ADMIN_ACTIONS = {
  invited: "Invited a user",
  disabled: "Disabled an account",
  enabled: "Enabled an account",
  reset: "Reset an account",
  purged: "Ran the purge",
  exported: "Made an audit bundle",
  rolled: "Rolled the erasure key",
  key_store_lost: "Declared the erasure key store lost",
} as const;

const CLOCK_ACTIONS = {
  doubted: "The clock leapt, and the purge stopped",
  corrected: "The clock was put right",
  confirmed: "Confirmed the date",
} as const;

export function describeAction(record: Action): string {
  switch (record.kind) {
    case "admin":
      return ADMIN_ACTIONS[record.action];
    case "hold":
      return `Hold ${record.action}`;
    case "device":
      return `Device ${record.action}`;
    case "rotation":
      return `Rotation to generation ${record.generation} ${record.action}`;
    case "cleared":
      return `Unreadable event ${record.seq} cleared by its owner`;
    case "policy":
      return `Policy recorded, with a retention of ${describeDuration(record.policy.retentionSeconds)}`;
    case "restored":
      return "Restored the database from a backup";
    case "erasure_settings":
      return `Erasure set to a restore window of ${describeDuration(record.windowSeconds)}`;
    case "rolled":
      return `Erasure key ${record.epoch} became current`;
    case "erased":
      return `Erasure keys up to ${record.epoch} destroyed`;
    case "key_dropped":
      return `Key dropped after a restore, since erasure key ${record.epoch} no longer exists`;
    case "clock":
      return `${CLOCK_ACTIONS[record.action]}. The last trusted time was ${moment(record.previousAt)}`;
  }
}
