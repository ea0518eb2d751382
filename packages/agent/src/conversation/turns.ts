// The ways that a Turn begins or goes on. Each is the user's own act on this device: nothing here runs by itself.
import type { SealedConversation, TurnLease } from "@junior-sealed/client-vault";
import { toolDefinitions } from "@junior-sealed/local-tools";
import { JuniorError, needsLease, serverError } from "@junior-sealed/protocol";
import {
  type Content,
  type ConversationState,
  draftOf,
  type HistoryEvent,
  openTurn,
  textOf,
} from "@junior-sealed/replay";
import { cappedMode } from "../device/grants.ts";
import { chooseModel } from "../device/model-route.ts";
import { authorName, readPreferences } from "../device/preferences.ts";
import type { ThisDevice } from "../device/this-device.ts";
import { readLibrary } from "../library/library.ts";
import { describeApproval, recordDecision } from "../turn/approvals.ts";
import { abandonTurn, driveTurn, type Parked } from "../turn/drive-turn.ts";
import { review } from "../turn/guardian.ts";
import type { Decision, PendingApproval, TurnOptions, TurnResult, TurnRun } from "../turn/turn.ts";
import type { AttachedFolder } from "./attached-folder.ts";
import { stateOf } from "./history.ts";

export interface TurnHost {
  device: ThisDevice;
  sealed: SealedConversation<HistoryEvent>;
  folder: AttachedFolder;
}

export type DirectCall = NonNullable<Content<"turn_started">["directCall"]>;

export const isRevoked = ({ account }: ThisDevice, deviceId: string): boolean =>
  account.view.log.members.get(deviceId)?.revokedAt !== undefined;

/** The approval that the open Turn waits for, if it can still be answered. */
export function pendingApproval({ device, sealed }: TurnHost): PendingApproval | undefined {
  const turn = openTurn(stateOf(sealed.events));
  const call = turn?.calls.find(({ result }) => !result);
  const approval = call?.approval;
  if (!turn || !call || !approval || approval.decision || approval.expiresAt <= Date.now() || turn.damaged)
    return undefined;
  if ([approval.deviceId, ...turn.authors].some((id) => isRevoked(device, id))) return undefined;
  return describeApproval(sealed.id, call, approval);
}

/** It has expired, or the Folder Grant or the user's name has changed since it was asked. */
export type Lapse = "expired" | "grant" | "author";

/** Why the approval that the open Turn stopped at can no longer be given. */
export async function lapsedApproval({ device, sealed }: TurnHost, grantId?: string): Promise<Lapse | undefined> {
  const approval = openTurn(stateOf(sealed.events))?.calls.find(({ result }) => !result)?.approval;
  if (!approval || approval.decision) return undefined;
  if (approval.expiresAt <= Date.now()) return "expired";
  if (approval.deviceId !== device.account.identity.id) return undefined;
  if (approval.grantId !== grantId) return "grant";
  const author = authorName(device.env, await readPreferences(device.account.vault));
  return (approval.author ?? author) === author ? undefined : "author";
}

async function prepare(
  { device, sealed, folder: attached }: TurnHost,
  lease: TurnLease,
  options: TurnOptions,
): Promise<TurnRun> {
  const { account, env, sandbox, closing } = device;
  const { policy } = (await account.refresh()).state;
  const state = (): ConversationState => stateOf(sealed.events);
  const elsewhere = state().settings.grant;
  const folder = (await attached.open()) ?? (elsewhere ? undefined : await attached.openLibrary());
  const mode = folder?.mode ?? (elsewhere ? cappedMode(elsewhere.mode, policy) : undefined);
  return {
    ...options,
    conversationId: sealed.id,
    deviceId: account.identity.id,
    policy,
    author: authorName(env, await readPreferences(account.vault)),
    state,
    async append(type, stub, content) {
      const full = { ...content, ...(needsLease(type) && type !== "tool_result" && { after: state().lastTurnSeq }) };
      // Under the lease a draft goes stale only if another runner got in, and then this one must not act on it.
      if (!(await sealed.append(draftOf(type, stub, full as Content<typeof type>), lease)))
        throw serverError("lease_lost");
    },
    isRevoked: (id) => isRevoked(device, id),
    folder,
    mode,
    library: await readLibrary(device, folder?.root),
    tools: folder?.toolbox.definitions ?? (mode ? toolDefinitions({ mode, ...(policy.allowBash && { sandbox }) }) : []),
    model: () => chooseModel(account, env),
    signal: AbortSignal.any([lease.lost, closing, ...(options.signal ? [options.signal] : [])]),
  };
}

function resultOf(host: TurnHost, seq: number | undefined, parked: Parked | undefined): TurnResult {
  const state = stateOf(host.sealed.events);
  const turn = state.aside?.seq === seq ? state.aside : state.turn;
  const approval = parked && pendingApproval(host);
  const toolResult = turn?.direct ? turn.calls[0]?.result : undefined;
  return {
    conversationId: host.sealed.id,
    status: parked ?? turn?.end?.status ?? "completed",
    reply: textOf(turn?.reply?.parts ?? []),
    quotations: turn?.reply?.quotations ?? [],
    ...(turn?.end?.error && { error: turn.end.error }),
    ...(approval && { approval }),
    ...(toolResult && { toolResult }),
  };
}

function runTurn(host: TurnHost, options: TurnOptions, begin: (run: TurnRun) => Promise<void>): Promise<TurnResult> {
  return host.sealed.withLease(async (lease) => {
    const run = await prepare(host, lease, options);
    await begin(run);
    return resultOf(host, run.state().turn?.seq, await driveTurn(run));
  });
}

/** A new message moves on from an unfinished Turn. What that Turn left pending is not run. */
export function sendMessage(host: TurnHost, text: string, options: TurnOptions): Promise<TurnResult> {
  return runTurn(host, options, async (run) => {
    await run.model();
    await abandonTurn(run);
    // Only this device's own: another's message runs here only when the user resumes it.
    const own = (): ConversationState["waiting"] =>
      run.state().waiting.filter(({ deviceId }) => deviceId === run.deviceId);
    // A message that could not be sent has just left the outbox. Typing it again does not make it two.
    if (own().at(-1)?.text !== text) await run.append("user_message", {}, { text });
    await run.append("turn_started", {}, { messages: own().map(({ seq }) => seq) });
  });
}

export function callTool(host: TurnHost, directCall: DirectCall, options: TurnOptions): Promise<TurnResult> {
  return runTurn(host, options, async (run) => {
    if (!run.folder || !run.mode) throw noFolder(run.mode !== undefined);
    // Looking at a file before answering an approval must not cost the user that approval.
    const aside = pendingApproval(host) && !run.folder.toolbox.needsApproval(directCall.toolName, directCall.input);
    if (!aside) await abandonTurn(run);
    await run.append("turn_started", {}, { messages: [], directCall });
  });
}

/** Carries on an open Turn, takes up a message that never got one, or tries a failed Turn again. */
export function resumeTurn(host: TurnHost, options: TurnOptions): Promise<TurnResult> {
  return runTurn(host, options, async (run) => {
    const { turn } = run.state();
    if (openTurn(run.state())) return;
    const waiting = run.state().waiting.filter(({ deviceId }) => !run.isRevoked(deviceId));
    const unanswered = waiting.some(({ note }) => !note);
    const retriable =
      turn &&
      turn.end?.status !== "completed" &&
      !turn.direct &&
      !turn.damaged &&
      ![...turn.authors].some(run.isRevoked);
    if (!unanswered && !retriable) return;
    await run.model();
    await run.append("turn_started", {}, { messages: unanswered ? waiting.map(({ seq }) => seq) : [] });
  });
}

/** Sends what an outage left in the outbox, and ends a Turn whose answer is whole. It asks no model and runs no tool. */
export async function deliverOutbox(host: TurnHost): Promise<void> {
  if (!(await host.sealed.hasUnsent())) return;
  await host.sealed.withLease(async (lease) => {
    const turn = openTurn(stateOf(host.sealed.events));
    if (turn?.reply?.finish === "stop" && turn.calls.every(({ result }) => result))
      await driveTurn(await prepare(host, lease, {}));
  });
}

async function recordAnswer(host: TurnHost, run: TurnRun, approvalId: string, decision: Decision): Promise<void> {
  const call = openTurn(run.state())?.calls.find(({ result }) => !result);
  if (!call?.approval || pendingApproval(host)?.id !== approvalId) {
    throw new JuniorError(
      "approval_not_found",
      "That approval has been answered, has expired or does not exist.",
      "list-approvals",
    );
  }
  if (call.approval.deviceId !== run.deviceId) {
    throw new JuniorError(
      "awaiting_device",
      "Only the device that has this folder can answer that approval. Answer it there.",
    );
  }
  // A refusal stands under any grant.
  if (decision !== "denied" && call.approval.grantId !== run.folder?.grantId) {
    throw new JuniorError(
      "approval_not_found",
      "The folder or its mode has changed since this was asked. Resume the Conversation to be asked again.",
    );
  }
  // A crash between the request and the guardian's review must not let the answer skip that review.
  if (run.policy.guardian && !call.approval.review && decision !== "denied") await review(run, call, call.approval);
  await recordDecision(run, call, call.approval, { decision, by: "user" });
}

/** Answers a parked approval and carries on the Turn. */
export function answerAndResume(
  host: TurnHost,
  approvalId: string,
  decision: Decision,
  options: TurnOptions,
): Promise<TurnResult> {
  return runTurn(host, options, (run) => recordAnswer(host, run, approvalId, decision));
}

/** Answers a parked approval, and leaves the Turn for a later `resumeTurn`. */
export function answerOnly(host: TurnHost, approvalId: string, decision: Decision): Promise<void> {
  return host.sealed.withLease(async (lease) =>
    recordAnswer(host, await prepare(host, lease, {}), approvalId, decision),
  );
}

export function noFolder(onAnotherDevice: boolean): JuniorError {
  return onAnotherDevice
    ? new JuniorError("awaiting_device", "This Conversation's folder is on another device.", "choose-own-copy")
    : new JuniorError("no_folder", "This Conversation has no folder.", "choose-folder");
}
