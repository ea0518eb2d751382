// Every route, with the schemas that its handler and its callers use. A test holds this list to the mounted routes.
import * as wire from "@junior-sealed/protocol";
import { z } from "zod";

/** JSON of this schema, or bytes of this media type. */
export type Body = z.ZodType | { mediaType: string; description: string };

export interface Operation {
  summary: string;
  /** Needs no token. */
  open?: true;
  /** The schema of each `:name` in the path. */
  path?: Record<string, z.ZodType>;
  query?: Record<string, z.ZodType>;
  header?: Record<string, z.ZodType>;
  request?: Body;
  /** The body of a 200. Without one, success is a 204. */
  response?: Body;
  /** A 204 is possible too. */
  orEmpty?: true;
}

const bytes = (description: string): Body => ({ mediaType: "application/octet-stream", description });
const count = wire.countSchema.optional();
const conversation = { id: wire.idSchema };
const hashed = { id: wire.hashSchema };
const slot = { ...hashed, slot: z.int().min(0).max(2) };
const ok = z.object({ status: z.literal("ok") });
const healthz: Operation = { summary: "The process answers", open: true, response: ok };
const readyz: Operation = { summary: "The database answers and takes writes", open: true, response: ok };

export const OPERATIONS: Record<string, Operation> = {
  "GET /healthz": healthz,
  "GET /readyz": readyz,
  "GET /v1/healthz": healthz,
  "GET /v1/readyz": readyz,
  "GET /v1/openapi.json": { summary: "This document", open: true, response: z.object({ openapi: z.string() }) },
  "POST /v1/accounts": { summary: "Make an account from an invitation", open: true, request: wire.createAccountSchema },
  "POST /v1/sign-on": { summary: "Start a single sign-on", open: true, response: wire.signOnStartSchema },
  "POST /v1/sign-on/poll": {
    summary: "Ask for a sign-on's invitation",
    open: true,
    request: wire.signOnPollRequestSchema,
    response: wire.signOnPollSchema,
  },
  "POST /v1/challenges": {
    summary: "Get a one-use challenge",
    open: true,
    request: wire.challengeRequestSchema,
    response: wire.challengeSchema,
  },
  "POST /v1/tokens": {
    summary: "Trade a signed challenge for a token",
    open: true,
    request: wire.tokenRequestSchema,
    response: wire.tokenSchema,
  },
  "GET /v1/account": {
    summary: "Read the device log, the caller's wrap, the devices and the policy",
    query: { from: count },
    response: wire.accountStateSchema,
  },
  "POST /v1/account/log": { summary: "Append to the device log", request: wire.logAppendSchema },
  "POST /v1/account/purge": { summary: "Purge this account's expired Conversations" },
  "GET /v1/account/unpurged": {
    summary: "List the Conversations that have expired and are still stored",
    response: wire.unpurgedSchema,
  },
  "POST /v1/account/rotation/finish": {
    summary: "Delete the older keys, once no event needs one",
    request: wire.finishRotationRequestSchema,
    response: wire.finishRotationSchema,
  },
  "POST /v1/devices/:id/suspend": { summary: "Cut off one of the account's devices", path: hashed },
  "GET /v1/devices/:id/activity": {
    summary: "List what a device wrote",
    path: hashed,
    response: wire.deviceActivitySchema,
  },
  "PUT /v1/pairings/:id": { summary: "Open a pairing", path: hashed },
  "DELETE /v1/pairings/:id": { summary: "Close a pairing", path: hashed },
  "PUT /v1/pairings/:id/:slot": {
    summary: "Write a pairing message, once",
    open: true,
    path: slot,
    request: bytes("A sealed message"),
  },
  "GET /v1/pairings/:id/:slot": {
    summary: "Read a pairing message, if it has been written",
    open: true,
    path: slot,
    response: bytes("A sealed message"),
    orEmpty: true,
  },
  "GET /v1/conversations": {
    summary: "List a page of Conversations",
    query: { after: wire.idSchema.optional() },
    response: wire.conversationPageSchema,
  },
  "GET /v1/conversations/:id": {
    summary: "Read a Conversation's state, or wait until its head is not `wait`",
    path: conversation,
    query: { wait: count },
    response: wire.conversationStateSchema,
  },
  "GET /v1/conversations/:id/events": {
    summary: "Read a page of events, up to and not including `to`",
    path: conversation,
    query: { from: count, to: count, stale: z.enum(["0", "1"]).optional() },
    response: bytes("Framed events"),
  },
  "GET /v1/conversations/:id/chain": {
    summary: "Read a page of events without their ciphertext, even after expiry",
    path: conversation,
    query: { from: count, to: count },
    response: bytes("Framed events"),
  },
  "POST /v1/conversations/:id/events": {
    summary: "Append one event",
    path: conversation,
    header: { [wire.FENCE_HEADER]: count },
    request: bytes("One framed event, with the Conversation's sealed key if that is new"),
    response: wire.appendResultSchema,
  },
  "GET /v1/conversations/:id/rows/:seq": {
    summary: "Read one row as it is stored",
    path: { ...conversation, seq: wire.countSchema },
    response: wire.storedRowSchema,
  },
  "PUT /v1/conversations/:id/lease": {
    summary: "Take or renew the lease",
    path: conversation,
    request: wire.leaseRequestSchema,
    response: wire.leaseSchema,
  },
  "DELETE /v1/conversations/:id/lease": {
    summary: "Release the lease",
    path: conversation,
    query: { fence: wire.countSchema },
  },
  "POST /v1/conversations/:id/reseal": {
    summary: "Replace ciphertext of an older generation",
    path: conversation,
    request: bytes("Framed ciphertexts"),
  },
  "POST /v1/conversations/:id/delete": {
    summary: "Delete a Conversation, with a Receipt",
    path: conversation,
    request: wire.deletionRequestSchema,
  },
  "POST /v1/audit/proofs": {
    summary: "Get a checkpoint, a consistency proof and Receipts",
    request: wire.proofsRequestSchema,
    response: wire.proofsSchema,
  },
  "POST /v1/audit/receipts": {
    summary: "List a page of the account's Receipts, each with the record of its erasure",
    request: wire.receiptsRequestSchema,
    response: wire.receiptPageSchema,
  },
  "GET /v1/retention": {
    summary: "Read whether erasure is on and working, and whether the clock is trusted",
    response: wire.retentionStateSchema,
  },
  "POST /v1/relay": {
    summary: "Call the model and stream its reply",
    request: wire.modelRequestSchema,
    response: { mediaType: "application/x-ndjson", description: "One RelayFrame a line" },
  },
};
