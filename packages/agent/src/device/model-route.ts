import { type Account, sendToRelay } from "@junior-sealed/client-vault";
import {
  createDirectModel,
  createRelayModel,
  type Model,
  type ModelSettings,
  modelSettingsFromEnv,
  modelSettingsFromForm,
  noModelError,
} from "@junior-sealed/model";
import { allowsModel, JuniorError } from "@junior-sealed/protocol";
import { type Preferences, readPreferences } from "./preferences.ts";

const PROBE_TIMEOUT_MS = 20_000;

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

const PROVIDER_NAMES = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  gateway: "Vercel's AI Gateway and the model's maker",
  "openai-compatible": "a model server",
} as const;

function directAudience({ provider, url }: ModelSettings): string {
  const host = url && new URL(url).hostname;
  const local = host && /^(localhost|\[::1\]|127(\.\d+){3})$/.test(host);
  const reader = local
    ? "the model server on this computer"
    : host
      ? `the model server at ${host}`
      : PROVIDER_NAMES[provider];
  return `Your questions and the passages that are read go only to ${reader}.`;
}

/** The route is this device's choice. Policy may refuse it, but never sends the text another way. */
export async function chooseModel(
  account: Account,
  env: NodeJS.ProcessEnv,
  preferences?: Preferences,
): Promise<ChosenModel> {
  const { policy, relay } = (await account.ready()).state;
  const direct = modelSettingsFromEnv(env) ?? savedModelSettings(preferences ?? (await readPreferences(account.vault)));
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
      `Your organisation's policy allows only these models: ${policy.allowedModels.join(", ") || "none"}.`,
    );
  }
  if (direct) return { route: "direct", model: createDirectModel(direct), audience: directAudience(direct) };
  // The embedded server has no relay, so whatever offers one on its port is not it.
  if (!relay || account.serverUrl === null) throw noModelError();
  return {
    route: "relay",
    model: createRelayModel({ info: relay, send: (request, signal) => sendToRelay(account, request, signal) }),
    audience: `Your questions and the passages that are read pass through your team's server, which keeps none of them, to ${PROVIDER_NAMES[relay.provider]}.`,
  };
}

/** Proves that the model answers, with a question that holds nothing of the user's. */
export async function probeModel({ model }: ChosenModel): Promise<void> {
  const request = {
    system: "Reply with OK.",
    messages: [{ role: "user", text: "Are you there?" } as const],
    tools: [],
  };
  const { finish, error } = await model.reply(
    { ...request, maxOutputTokens: 16 },
    { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) },
  );
  if (error) throw JuniorError.from(error);
  if (finish === "cancelled")
    throw new JuniorError("model_unreachable", "The model did not answer in time. Check its address and try again.");
}
