import { customType, type PgTimestampBuilderInitial, pgSchema, timestamp } from "drizzle-orm/pg-core";

/** Holds every wrapped key, so that a long-lived backup can leave them out. Nothing outside it may refer to it. */
export const keySchema = pgSchema("junior_keys");

export const bytes = customType<{ data: Uint8Array; driverData: Uint8Array }>({ dataType: () => "bytea" });

function bytesAsText(encoding: "hex" | "base64"): ReturnType<typeof customType<{ data: string; driverData: Buffer }>> {
  return customType<{ data: string; driverData: Buffer }>({
    dataType: () => "bytea",
    toDriver: (text) => Buffer.from(text, encoding),
    fromDriver: (value) => value.toString(encoding),
  });
}

/** An id or a hash: bytes in the database, hex in the program. In raw SQL, pass `fromHex(id)`. */
export const hex = bytesAsText("hex");

/** A key or a signature: bytes in the database, base64 in the program. */
export const base64 = bytesAsText("base64");

/** A moment, to the millisecond, so that it is the same in the database and in a signed record. */
export function moment<Name extends string>(name: Name): PgTimestampBuilderInitial<Name> {
  return timestamp(name, { withTimezone: true, precision: 3 });
}
