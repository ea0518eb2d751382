import { z } from "zod";

/** 128 random bits in hex: Conversations, grants, idempotency keys, Holds. */
export const idSchema = z.string().regex(/^[0-9a-f]{32}$/);

/** A SHA-256 hash in hex. Account and device ids are hashes too. */
export const hashSchema = z.string().regex(/^[0-9a-f]{64}$/);

/** A position or count that fits PostgreSQL's `integer`. */
export const countSchema = z.int().min(0).max(2_147_483_647);

export const generationSchema = countSchema.min(1);

/** Milliseconds since 1970, up to the year 9999. */
export const timeSchema = z.int().min(0).max(253_402_300_799_999);

/** Exactly this many bytes, in the one base64 spelling that they have. */
export function bytesSchema(length: number): z.ZodString {
  return z.string().refine((text) => {
    const bytes = Buffer.from(text, "base64");
    return bytes.length === length && bytes.toString("base64") === text;
  });
}

export const signatureSchema = bytesSchema(64);

/** The newest event of a Conversation, as someone saw it. */
export const headSchema = z.strictObject({ seq: countSchema, hash: hashSchema });
export type Head = z.infer<typeof headSchema>;

const UNIT_SECONDS = { d: 86_400, h: 3600, m: 60, s: 1 } as const;
const UNIT_NAMES = { d: "day", h: "hour", m: "minute", s: "second" } as const;
type Unit = keyof typeof UNIT_SECONDS;

/** The seconds in `90s`, `15m`, `12h` or `7d`; undefined for anything else. */
export function parseDuration(text: string): number | undefined {
  const match = /^([1-9]\d{0,8}) ?([smhd])$/.exec(text.trim().toLowerCase());
  return match ? Number(match[1]) * UNIT_SECONDS[match[2] as Unit] : undefined;
}

/** Seconds in words, in the largest unit that divides them: `14 days`, `90 seconds`. */
export function describeDuration(seconds: number): string {
  const unit = (["d", "h", "m"] as const).find((unit) => seconds > 0 && seconds % UNIT_SECONDS[unit] === 0) ?? "s";
  const count = seconds / UNIT_SECONDS[unit];
  return `${count} ${UNIT_NAMES[unit]}${count === 1 ? "" : "s"}`;
}
