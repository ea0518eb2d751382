import { hash, randomBytes } from "node:crypto";

/** 192 random bits in hex, so that none starts with a dash and passes for a command's option. */
export const newSecret = (): string => randomBytes(24).toString("hex");

/** All that the database keeps of a token, an invitation, a challenge or a handle. */
export const hashOf = (secret: string): string => hash("sha256", secret);
