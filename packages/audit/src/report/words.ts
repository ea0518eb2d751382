import { type AuditRecord, describeDuration } from "@junior-sealed/protocol";

/** Something that a person or the server did, as opposed to the start or end of a Conversation. */
export type Action = Exclude<AuditRecord, { kind: "created" | "purged" }>;

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

export const number = (value: number): string => value.toLocaleString("en-US");

export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Such as `3 Mar 2026, 14:05`, in UTC. */
export function dateAndTime(time: number): string {
  const date = new Date(time);
  const clock = [date.getUTCHours(), date.getUTCMinutes()].map((part) => `${part}`.padStart(2, "0")).join(":");
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}, ${clock}`;
}

export const moment = (time: number): string => `${dateAndTime(time)} UTC`;

/** In the largest unit of which there are two or more, rounded down. */
export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return "under a second";
  const [name, size] = UNITS.find(([, size]) => milliseconds >= 2 * size) ?? UNITS[3];
  return counted(Math.floor(milliseconds / size), name);
}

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
