import type { Library, Toolbox } from "@junior-sealed/local-tools";
import type { EventType, Mode, Policy, Stub, ToolDefinition } from "@junior-sealed/protocol";
import type { Content, ConversationState } from "@junior-sealed/replay";
import type { ChosenModel } from "../device/model-route.ts";
import type { TurnOptions } from "./turn-options.ts";

/** All that the steps of a Turn work with, while its lease is held. */
export interface TurnRun extends Omit<TurnOptions, "signal"> {
  conversationId: string;
  deviceId: string;
  policy: Policy;
  /** The user's name, as on tracked changes. */
  author: string;
  /** Always up to date with this run's own appends. */
  state(): ConversationState;
  /** Resolves once the event is committed. It adds `after` itself. */
  append<T extends EventType>(type: T, stub: Stub<T>, content: Omit<Content<T>, "after">): Promise<void>;
  isRevoked(deviceId: string): boolean;
  /** This device's folder, if it has one for the Conversation. */
  folder?: { grantId: string; toolbox: Toolbox };
  /** What the model is told of the folder, wherever that is. */
  mode?: Mode;
  /** Undefined when this device has none set. */
  library?: Library;
  tools: ToolDefinition[];
  /** Rejects when no model is set, or policy refuses it. */
  model(): Promise<ChosenModel>;
  signal: AbortSignal;
}
