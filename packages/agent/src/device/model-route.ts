import { type Account, sendToRelay } from "@junior-sealed/client-vault";
import { toolDefinitions } from "@junior-sealed/local-tools";
import {
  createDirectModel,
  createRelayModel,
  type Model,
  type ModelSettings,
  modelSettingsFromEnv,
  modelSettingsFromForm,
  noModelError,
} from "@junior-sealed/model";
import {
  allowsModel,
  errorWords,
  fromWireName,
  fromWirePattern,
  JuniorError,
  type Provider,
} from "@junior-sealed/protocol";
import { isLoopback } from "@junior-sealed/system/network";
import { systemPrompt } from "../turn/prompts.ts";
import { type Preferences, readPreferences } from "./preferences.ts";
import type { ThisDevice } from "./this-device.ts";

/** A model on a laptop has to be loaded, and then reads the instructions slowly. */
const PROBE_TIMEOUT_MS = 90_000;

export const WINDOW_TOO_SMALL = errorWords(
  "The model's context window is too small to hold the instructions and tools.",
  "widen-model-window",
);

export interface ChosenModel {
  route: "relay" | "direct";
  model: Model;
  /** One sentence on who sees the text. */
  audience: string;
}

/** Held to the same checks as the environment's settings. */
export function savedModelSettings({ model }: Preferences): ModelSettings | undefined {
  return model && modelSettingsFromForm(model);
}

const PROVIDER_NAMES: Record<Provider, string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  gateway: "Vercel's AI Gateway and the model's maker",
  "openai-compatible": "a model server",
  azure: "Azure OpenAI",
  bedrock: "Amazon Bedrock",
  vertex: "Google Vertex AI",
};

function directAudience({ provider, url }: ModelSettings): string {
  const host = url && new URL(url).hostname;
  const local = host && isLoopback(host);
  const reader = local
    ? "the model server on this computer"
    : host
      ? `${["azure", "bedrock", "vertex"].includes(provider) ? PROVIDER_NAMES[provider] : "the model server"} at ${host}`
      : PROVIDER_NAMES[provider];
  return `Your questions and the passages that are read go only to ${reader}.`;
}

/** The route is this device's choice. Policy may refuse it, but never sends the text another way. */
export async function chooseModel(
  account: Account,
  env: NodeJS.ProcessEnv,
  preferences?: Preferences,
): Promise<ChosenModel> {
  const { policy, relay: offered } = (await account.ready()).state;
  const relay = offered && { ...offered, ...fromWireName(offered) };
  const saved = preferences ?? (await readPreferences(account.vault));
  const direct = modelSettingsFromEnv(env) ?? savedModelSettings(saved);
  if (!direct && relay && saved.modelUnchosen) {
    throw new JuniorError(
      noModelError().code,
      "Your choice of model was not recovered, so nothing is sent to any model. Choose one in the app's Settings.",
    );
  }
  if (direct && !policy.allowDirectModels) {
    throw new JuniorError(
      "model_not_allowed",
      "Your organisation's policy allows only the server's model.",
      "use-team-model",
    );
  }
  const info = direct ?? relay;
  if (info && !allowsModel(policy, info)) {
    throw new JuniorError(
      "model_not_allowed",
      `Your organisation's policy allows only these models: ${policy.allowedModels.map(fromWirePattern).join(", ") || "none"}.`,
    );
  }
  if (direct) return { route: "direct", model: createDirectModel(direct), audience: directAudience(direct) };
  // The embedded server has no relay. If one is offered on its port, another program has taken that port.
  if (!relay || account.serverUrl === null) throw noModelError();
  return {
    route: "relay",
    model: createRelayModel({ info: relay, send: (request, signal) => sendToRelay(account, request, signal) }),
    audience: `Your questions and the passages that are read pass through your team's server, which keeps none of them, to ${PROVIDER_NAMES[relay.provider]}.`,
  };
}

/** Proves that the model takes the real instructions and tools, with a question that holds nothing of the user's. */
export async function probeModel(
  { model, route }: ChosenModel,
  { sandbox }: ThisDevice,
  cancel?: AbortSignal,
): Promise<void> {
  const request = {
    system: systemPrompt("read-write"),
    messages: [{ role: "user", text: "This is a test of the connection. Reply with OK." } as const],
    tools: toolDefinitions({ mode: "read-write", sandbox }),
    maxOutputTokens: 16,
  };
  const signal = AbortSignal.any([AbortSignal.timeout(PROBE_TIMEOUT_MS), ...(cancel ? [cancel] : [])]);
  const { finish, error } = await model.reply(request, { signal });
  if (error) {
    const tooSmall = route === "direct" && error.code === "model_context_overflow" && error.remedy;
    throw JuniorError.from({ ...error, code: error.exactCode ?? error.code, ...(tooSmall && WINDOW_TOO_SMALL) });
  }
  if (cancel?.aborted) throw new JuniorError("cancelled", "Cancelled.");
  if (finish === "cancelled")
    throw new JuniorError("model_unreachable", "The model did not answer in time. Check its address and try again.");
}
