// An editor's sessions. Each is one Conversation, with the same id, whose Folder Grant is the editor's working folder.
import { realpath } from "node:fs/promises";
import { isAbsolute } from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import type { Agent, Conversation } from "@junior-sealed/agent";
import { idSchema, JuniorError, type Mode, modeSchema, type Policy, serverError } from "@junior-sealed/protocol";
import { invalid } from "../command.ts";
import { messageOf } from "./prompt-text.ts";
import { promptTurn } from "./prompt-turn.ts";
import { replayOf } from "./updates.ts";

interface Session {
  /** The working folder as the editor spells it, which may be by way of a link. */
  cwd: string;
  turn?: { stop: AbortController; ended: Promise<unknown> };
}

const MODES: (acp.SessionMode & { id: Mode })[] = [
  { id: "read-only", name: "Read only", description: "Reads and searches the folder. Changes nothing." },
  { id: "read-write", name: "Read and edit", description: "May also change files, when you approve." },
];

function checkCwd(cwd: string): string {
  if (!isAbsolute(cwd)) throw invalid("The working folder must be an absolute path. Open a folder in the editor.");
  return cwd;
}

async function modesOf(conversation: Conversation, { highestMode }: Policy): Promise<acp.SessionModeState> {
  return {
    currentModeId: (await conversation.overview()).folder?.mode ?? "read-only",
    availableModes: MODES.filter(({ id }) => id === "read-only" || highestMode === id),
  };
}

/** Another front end may have moved the Conversation. Write permission applies only to the folder it was granted for. */
async function grantFolder(conversation: Conversation, cwd: string): Promise<void> {
  const { folder } = await conversation.overview();
  if (folder?.path !== (await realpath(cwd).catch(() => cwd)))
    await conversation.update({ folder: cwd, mode: "read-only" });
}

export class Sessions {
  readonly #openAgent: () => Promise<Agent>;
  readonly #firstMode: Mode;
  readonly #sessions = new Map<string, Session>();
  #agent: Promise<Agent> | undefined;

  constructor(openAgent: () => Promise<Agent>, firstMode: Mode) {
    this.#openAgent = openAgent;
    this.#firstMode = firstMode;
  }

  async start({ cwd }: acp.NewSessionRequest): Promise<acp.NewSessionResponse> {
    const { agent, policy } = await this.#allowedAgent();
    const conversation = await agent.start({ folder: checkCwd(cwd), mode: this.#firstMode });
    this.#sessions.set(conversation.id, { cwd });
    return { sessionId: conversation.id, modes: await modesOf(conversation, policy) };
  }

  async load({ sessionId, cwd }: acp.LoadSessionRequest, client: acp.AgentContext): Promise<acp.LoadSessionResponse> {
    const { agent, policy } = await this.#allowedAgent();
    if (!idSchema.safeParse(sessionId).success) throw serverError("conversation_not_found");
    if (this.#sessions.has(sessionId)) await this.#idle(sessionId);
    const conversation = await agent.open(sessionId);
    await grantFolder(conversation, checkCwd(cwd));
    this.#sessions.set(sessionId, { cwd });
    for (const update of replayOf(conversation.transcript()))
      await client.notify("session/update", { sessionId, update });
    return { modes: await modesOf(conversation, policy) };
  }

  async setMode({ sessionId, modeId }: acp.SetSessionModeRequest): Promise<void> {
    const mode = modeSchema.safeParse(modeId).data;
    if (!mode) throw invalid("There is no such mode. Choose read-only or read-write.");
    const { cwd } = await this.#idle(sessionId);
    const { agent } = await this.#allowedAgent();
    await (await agent.open(sessionId)).update({ folder: cwd, mode });
  }

  /** Awaits nothing before the Turn is on record, so that a cancel which follows at once finds it. */
  prompt({ params, client, signal }: acp.AgentRequestContext<acp.PromptRequest>): Promise<acp.PromptResponse> {
    const session = this.#find(params.sessionId);
    const { cwd, turn: previous } = session;
    if (previous && !previous.stop.signal.aborted) throw busy();
    const text = messageOf(params.prompt, cwd);
    const stop = new AbortController();
    const run = async (): Promise<acp.PromptResponse> => {
      await previous?.ended;
      const { agent } = await this.#allowedAgent();
      const conversation = await agent.open(params.sessionId);
      await grantFolder(conversation, cwd);
      return promptTurn(conversation, text, { client, cwd, signal: AbortSignal.any([stop.signal, signal]) });
    };
    const running = run().finally(() => {
      if (session.turn?.stop === stop) session.turn = undefined;
    });
    session.turn = { stop, ended: Promise.allSettled([running]) };
    return running;
  }

  cancel({ sessionId }: acp.CancelNotification): void {
    this.#sessions.get(sessionId)?.turn?.stop.abort();
  }

  async close({ sessionId }: acp.CloseSessionRequest): Promise<void> {
    this.cancel({ sessionId });
    await this.#idle(sessionId);
    this.#sessions.delete(sessionId);
    await (await this.#agent)?.release(sessionId);
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#sessions.keys()].map((sessionId) => this.close({ sessionId })));
    await (await this.#agent?.catch(() => undefined))?.close();
  }

  /** Policy is read at every request, since an editor may stay open for weeks. */
  async #allowedAgent(): Promise<{ agent: Agent; policy: Policy }> {
    this.#agent ??= this.#openAgent().catch((error) => {
      this.#agent = undefined;
      throw error;
    });
    const agent = await this.#agent;
    const policy = await agent.policy();
    if (policy.allowAcp) return { agent, policy };
    throw new JuniorError(
      "policy_forbids",
      "Your organisation's policy does not allow editors to use Junior Sealed, because they keep unsealed transcripts. Use the Junior Sealed app, or ask your administrator.",
    );
  }

  #find(sessionId: string): Session {
    const session = this.#sessions.get(sessionId);
    if (session) return session;
    throw new JuniorError("conversation_not_found", "That session is not open. Load it, or start a new one.");
  }

  /** Waits for a Turn that was cancelled, and refuses while one runs. */
  async #idle(sessionId: string): Promise<Session> {
    const session = this.#find(sessionId);
    if (session.turn && !session.turn.stop.signal.aborted) throw busy();
    await session.turn?.ended;
    return session;
  }
}

function busy(): JuniorError {
  return invalid("A reply is still being written in this session. Wait for it or stop it, then try again.");
}
