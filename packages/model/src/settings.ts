import { JuniorError, type Provider, providerSchema } from "@junior-sealed/protocol";

/** Which model to call, where, and with which key. */
export interface ModelSettings {
  provider: Provider;
  model: string;
  /** The provider's base URL. `openai-compatible` has no default. */
  url?: string;
  key?: string;
  /** In tokens. */
  contextWindow?: number;
}

type Env = Readonly<Record<string, string | undefined>>;

/** The variable that each provider's users already keep their key in. */
const KEY_VARIABLES: Record<Provider, string> = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  gateway: "AI_GATEWAY_API_KEY",
  "openai-compatible": "JUNIOR_MODEL_KEY",
};

const FOREIGN_URL_VARIABLES: Partial<Record<Provider, string>> = {
  anthropic: "ANTHROPIC_BASE_URL",
  openai: "OPENAI_BASE_URL",
};

const PRINTABLE_WORD = /^[\x21-\x7e]+$/;
const LOOPBACK_HOST = /^(localhost|\[::1\]|127(\.\d+){3})$/;
const SMALLEST_CONTEXT_WINDOW = 1024;

/** One setting: its value, and what its owner calls it. No error repeats a value, since a key may be in the wrong one. */
interface Setting {
  label: string;
  value: string | undefined;
}

/** The settings as they were given, in the environment or in the app's form. */
interface Given {
  url: Setting;
  key: Setting;
  contextWindow: Setting;
  /** Absent where plain HTTP cannot be allowed. */
  allowHttp?: Setting;
}

/** Splits `provider/model`. The model's own name may hold more slashes. */
export function parseModelName(name: string, label = "JUNIOR_MODEL"): Pick<ModelSettings, "provider" | "model"> {
  const [prefix, ...rest] = name.trim().split("/");
  const provider = providerSchema.safeParse(prefix).data;
  const model = rest.join("/");
  if (!provider || !PRINTABLE_WORD.test(model)) {
    throw invalid(
      `${label} must be provider/model, such as anthropic/claude-sonnet-5-5. ` +
        `The provider is one of ${providerSchema.options.join(", ")}.`,
    );
  }
  if (provider === "gateway" && !/^[^/]+\/./.test(model)) {
    throw invalid(`${label} must name a Gateway model with its maker, such as gateway/anthropic/claude-haiku-4.5.`);
  }
  return { provider, model };
}

/** The model that the environment sets, if any. */
export function modelSettingsFromEnv(env: Env): ModelSettings | undefined {
  const variable = (label: string): Setting => setting(label, env[label]);
  const name = variable("JUNIOR_MODEL").value;
  if (!name) return undefined;
  const { provider, model } = parseModelName(name);
  const url = variable("JUNIOR_MODEL_URL");
  // Obeying it or ignoring it could each send documents where the user does not expect.
  const foreign = FOREIGN_URL_VARIABLES[provider];
  if (!url.value && foreign && variable(foreign).value) {
    throw invalid(
      `${foreign} is set, but only JUNIOR_MODEL_URL says where documents go. Set that, or unset ${foreign}.`,
    );
  }
  return checked(provider, model, {
    url,
    key: variable(variable("JUNIOR_MODEL_KEY").value ? "JUNIOR_MODEL_KEY" : KEY_VARIABLES[provider]),
    contextWindow: variable("JUNIOR_MODEL_CONTEXT"),
    allowHttp: variable("JUNIOR_ALLOW_HTTP"),
  });
}

/** The model that was chosen in the app. It is held to the same checks, whose errors name the form's fields. */
export function modelSettingsFromForm(form: {
  name: string;
  url?: string;
  key?: string;
  contextWindow?: number;
}): ModelSettings {
  const { provider, model } = parseModelName(form.name, "The model's name");
  return checked(provider, model, {
    url: setting("The model's address", form.url),
    key: setting("The API key", form.key),
    contextWindow: setting("The context window", form.contextWindow?.toString()),
  });
}

/** What to tell a user who asks for an answer before choosing a model. */
export function noModelError(): JuniorError {
  return new JuniorError("model_not_configured", "No model is set.", "choose-model");
}

function checked(provider: Provider, model: string, given: Given): ModelSettings {
  const url = readUrl(provider, given);
  const key = readKey(given.key);
  const contextWindow = readContextWindow(given.contextWindow);
  // A server of the user's own may need no key; a provider's public address always does.
  if (!key && !url) throw invalid(`${given.key.label} is not set. Set it to your API key for this provider.`);
  return { provider, model, ...(url && { url }), ...(key && { key }), ...(contextWindow && { contextWindow }) };
}

function readUrl(provider: Provider, { url: { label, value }, allowHttp }: Given): string | undefined {
  if (!value) {
    if (provider !== "openai-compatible") return undefined;
    throw invalid(`${label} is not set. Set it to your model server, such as http://localhost:11434/v1.`);
  }
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw invalid(`${label} must start with https:// or http://, such as http://localhost:11434/v1.`);
  }
  if (url.username || url.password || url.search || url.hash) {
    const place = allowHttp ? "JUNIOR_MODEL_KEY" : "its own field";
    throw invalid(`${label} must hold no user name, password, ? or #. Put the key in ${place}.`);
  }
  if (url.protocol === "http:" && !LOOPBACK_HOST.test(url.hostname) && allowHttp?.value !== "1") {
    const otherwise = allowHttp ? `, or set ${allowHttp.label}=1 if you trust that network` : "";
    throw invalid(`${label} would send documents to another computer unencrypted. Use https://${otherwise}.`);
  }
  return value;
}

function readKey({ label, value }: Setting): string | undefined {
  if (value && !PRINTABLE_WORD.test(value)) {
    throw invalid(`${label} holds a space or a character that no key has. Copy the key again.`);
  }
  return value;
}

function readContextWindow({ label, value }: Setting): number | undefined {
  if (!value) return undefined;
  if (!/^\d{1,9}$/.test(value) || Number(value) < SMALLEST_CONTEXT_WINDOW) {
    throw invalid(`${label} must be a number of tokens from ${SMALLEST_CONTEXT_WINDOW} up, such as 64000.`);
  }
  return Number(value);
}

function setting(label: string, value: string | undefined): Setting {
  return { label, value: value?.trim() || undefined };
}

function invalid(message: string): JuniorError {
  return new JuniorError("invalid_setting", message);
}
