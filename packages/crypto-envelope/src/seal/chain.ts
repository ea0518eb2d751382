// Verifies one Conversation's events in order, against the device log and against heads that were seen before.
import { type EventHeader, type Head, JuniorError, type OpenedEvent, type SealedEvent } from "@junior-sealed/protocol";
import type { DeviceLog, Member } from "../verify/device-log.ts";
import { fromBase64 } from "../verify/encoding.ts";
import { tampered, upgradeNeeded } from "../verify/failures.ts";
import { type AnyHeader, checkEventHash, isEventSignedBy, isKnown, NO_PREVIOUS } from "../verify/header.ts";
import { openEvent, type Position } from "./event.ts";
import type { ConversationKey } from "./keys.ts";

interface LogContext {
  conversationId: string;
  log: DeviceLog;
}

export interface ReadContext extends LogContext {
  /** Throws when the server holds no key of that generation. */
  keyFor(generation: number): ConversationKey;
}

interface Placed {
  header: AnyHeader;
  eventHash: string;
  author: Member;
  /** The index of the author's device-log head, and the generation then in force. */
  logPosition: { index: number; generation: number };
}

function place(event: SealedEvent, { conversationId, log }: LogContext): Placed {
  const { header, eventHash } = checkEventHash(event);
  if (header.accountId !== log.accountId || header.conversationId !== conversationId) {
    throw tampered("an event belongs to another Conversation");
  }
  const author = log.members.get(header.authorDeviceId);
  const logPosition = log.positions.get(header.logHead);
  if (author?.role !== "device" || !logPosition || logPosition.index < author.addedAt) {
    throw tampered(`event ${header.seq} was not written by one of your devices`);
  }
  if (author.revokedAt !== undefined) {
    const fixed = log.fixedHeads.get(author.revokedAt)?.get(conversationId);
    if (logPosition.index >= author.revokedAt || !fixed || header.seq > fixed.seq) throw byRevokedDevice();
  }
  return { header, eventHash, author, logPosition };
}

/** A stub that one of the account's devices really signed, and this release does not know, is from a later one. */
function knownHeader(event: SealedEvent, placed: Placed): EventHeader {
  if (isKnown(placed.header)) return placed.header;
  checkSignature(event, placed);
  throw upgradeNeeded("An event");
}

function unseal(event: SealedEvent, placed: Placed, context: ReadContext): OpenedEvent {
  const [header, { eventHash, logPosition }] = [knownHeader(event, placed), placed];
  if (event.generation === 0 && event.ciphertext.length === 0 && context.log.cleared.has(eventHash)) {
    return { header, eventHash, content: null };
  }
  const possible = event.generation >= logPosition.generation && event.generation <= context.log.generation;
  const content = possible ? openEvent(event, context.keyFor(event.generation)) : undefined;
  if (!content) throw tampered(`event ${header.seq} does not open`);
  return { header, eventHash, content };
}

function checkSignature(event: SealedEvent, { author, header }: Placed): void {
  if (!isEventSignedBy(fromBase64(author.keys.signing), event))
    throw tampered(`event ${header.seq} has a forged signature`);
}

const byRevokedDevice = (): JuniorError => tampered("an event was added by a device after it was revoked");

function unvouched(): JuniorError {
  return new JuniorError(
    "history_tampered",
    "This Conversation ends in events from a revoked device that cannot be shown to date from before it was revoked. Nothing was run or overwritten. Tell your administrator.",
    "read-about-restore",
  );
}

/** Opens one event out of order, for a list or a first look. It is fit to show, never to pin or act on. */
export function peekEvent(event: SealedEvent, context: ReadContext): OpenedEvent {
  const placed = place(event, context);
  checkSignature(event, placed);
  return unseal(event, placed, context);
}

export function rolledBack(): JuniorError {
  return new JuniorError(
    "history_rolled_back",
    "The server is missing events that your devices have seen.",
    "accept-restore",
  );
}

/** The verified prefix of a Conversation. After any method throws, the chain must be discarded. */
export class Chain {
  readonly #hashes: string[] = [];
  readonly #positions = new Map<string, number>();
  /** For each head that a `history_restored` gave up, the newest device-log index that its author had seen. */
  readonly #abandoned = new Map<string, number>();
  /** Each event's author, by `seq`. */
  readonly #authors: string[] = [];
  #historyVersion = 0;
  #logIndex = 0;
  #unsigned: { event: SealedEvent; placed: Placed } | undefined;

  get length(): number {
    return this.#hashes.length;
  }

  get head(): Head | undefined {
    const hash = this.#hashes.at(-1);
    return hash === undefined ? undefined : { seq: this.length - 1, hash };
  }

  /** The index of the newest device-log entry that the head's author had seen. */
  get logIndex(): number {
    return this.#logIndex;
  }

  /** The `seq` of this device's event with this idempotency key, if it has landed. */
  seqOf(idempotencyKey: string, deviceId: string): number | undefined {
    const seq = this.#positions.get(idempotencyKey);
    if (seq !== undefined && this.#authors[seq] !== deviceId)
      throw tampered(`event ${seq} stands in for one of this device's`);
    return seq;
  }

  /** The chain's part of the next event's position. */
  next(type: string): Pick<Position, "seq" | "historyVersion" | "previousHash"> {
    const historyVersion = this.#historyVersion + (type === "compaction" ? 1 : 0);
    return { seq: this.length, historyVersion, previousHash: this.#hashes.at(-1) ?? NO_PREVIOUS };
  }

  /**
   * Checks and opens the next event. A signature covers all before it, so only the last of each author's run is checked,
   * unless `everySignature` is set. Nothing returned may be used until `settle` has passed.
   */
  read(event: SealedEvent, context: ReadContext, everySignature = false): OpenedEvent {
    const placed = this.#follow(event, context);
    if (everySignature) this.#endRun();
    return unseal(event, placed, context);
  }

  /** Like `read`, without opening the event or knowing its stub: enough to vouch for a head. */
  skim(event: SealedEvent, context: LogContext): void {
    this.#follow(event, context);
  }

  /** Takes in an event that this device has just sealed and the server has committed. */
  adopt(event: SealedEvent, content: Uint8Array, context: ReadContext): OpenedEvent {
    const placed = place(event, context);
    this.#link(placed);
    return { header: knownHeader(event, placed), eventHash: placed.eventHash, content };
  }

  /** Whether this head is in the chain, or its loss was accepted. */
  covers(head: Head): boolean {
    return this.#hashes[head.seq] === head.hash || this.#abandoned.has(head.hash);
  }

  /**
   * Ends a read: checks the last signature, and that the events of revoked devices lead to the heads fixed at their
   * revocation. Returns the pinned and fixed heads that the chain lacks; any means a rollback.
   *
   * When such a head is lost, what the revoked device wrote since the last live author cannot be told from a forgery.
   * That is refused, unless the owner has chosen to `trustRevoked`.
   */
  settle({ log, conversationId }: LogContext, pins: Head[], trustRevoked = false): Head[] {
    this.#endRun();
    const lost = pins.filter((pin) => !this.covers(pin));
    for (const [index, heads] of log.fixedHeads) {
      const fixed = heads.get(conversationId);
      if (!fixed || this.#hashes[fixed.seq] === fixed.hash) continue;
      // Only a device that outlived the rotation can give up its head. The revoked one must not excuse itself.
      if ((this.#abandoned.get(fixed.hash) ?? -1) >= index) continue;
      const revokedAt = this.#authors.map((id) => log.members.get(id)?.revokedAt);
      if (!trustRevoked && revokedAt.includes(index, revokedAt.lastIndexOf(undefined) + 1)) throw unvouched();
      lost.push(fixed);
    }
    return [...new Map(lost.map((head) => [head.hash, head])).values()];
  }

  #follow(event: SealedEvent, context: LogContext): Placed {
    const placed = place(event, context);
    if (this.#unsigned?.placed.author.id !== placed.author.id) this.#endRun();
    this.#link(placed);
    this.#unsigned = { event, placed };
    return placed;
  }

  #endRun(): void {
    if (this.#unsigned) checkSignature(this.#unsigned.event, this.#unsigned.placed);
    this.#unsigned = undefined;
  }

  #link({ header, eventHash, author, logPosition }: Placed): void {
    const expected = this.next(header.type);
    // An unknown event may be another kind of compaction.
    const mayCompact = !isKnown(header) && header.historyVersion === this.#historyVersion + 1;
    if (
      header.seq !== expected.seq ||
      header.previousHash !== expected.previousHash ||
      (header.historyVersion !== expected.historyVersion && !mayCompact) ||
      (header.type === "conversation_created") !== (header.seq === 0) ||
      logPosition.index < this.#logIndex
    ) {
      throw tampered(`events are missing or out of order at ${expected.seq}`);
    }
    if (this.#positions.has(header.idempotencyKey)) throw tampered(`event ${header.seq} repeats an earlier one`);
    this.#positions.set(header.idempotencyKey, header.seq);
    this.#hashes.push(eventHash);
    this.#authors.push(author.id);
    this.#historyVersion = header.historyVersion;
    this.#logIndex = logPosition.index;
    if (isKnown(header) && header.type === "history_restored") {
      for (const { hash } of header.stub.abandoned) this.#abandoned.set(hash, logPosition.index);
    }
  }
}
