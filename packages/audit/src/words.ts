// Numbers, dates and durations, as findings and the report write them.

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
