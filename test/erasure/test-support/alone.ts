// Someone who works alone, with the embedded server inside the test's own process.
import { join } from "node:path";
import { Account, enrolNewAccount, SealedConversation, type Vault } from "@junior-sealed/client-vault";
import { type EmbeddedServer, openEmbeddedServer } from "@junior-sealed/server";
import { onTestFinished } from "vitest";
import { Agent } from "../../../packages/agent/src/agent.ts";
import { codec } from "../../../packages/agent/src/conversation/history.ts";
import { message } from "../../devices/test-support/test-device.ts";
import { quickVault } from "../../support/quick-vault.ts";

export interface Alone {
  account: Account;
  agent: Agent;
  embedded: EmbeddedServer;
  /** JUNIOR_SERVER_HOME. */
  serverHome: string;
  /** Starts a Conversation with one message, and gives its id. */
  start(text: string): Promise<string>;
}

/** Without a vault, it makes a new account. */
export async function workAlone(existing?: Vault): Promise<Alone> {
  const vault = existing ?? (await quickVault());
  const serverHome = join(vault.home, "server");
  const embedded = openEmbeddedServer({ home: serverHome, env: {} });
  onTestFinished(() => embedded.close());
  const options = { embedded, serverUrl: null, deviceName: "Laptop", invite: embedded.invite };
  const account = existing ? new Account(vault, options) : await enrolNewAccount(vault, options);
  const agent = new Agent(account, {});
  onTestFinished(() => agent.close());
  async function start(text: string): Promise<string> {
    const { id } = await agent.start({ title: "Supply agreement" });
    const conversation = await SealedConversation.open(account, id, codec);
    await conversation.append(message(text));
    await conversation.settle();
    return id;
  }
  return { account, agent, embedded, serverHome, start };
}
