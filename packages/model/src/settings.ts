import { readFileSync } from "node:fs";
import { JuniorError, type Provider, providerSchema } from "@junior-sealed/protocol";
import { isLoopback } from "@junior-sealed/system/network";
import { type GoogleCredentials, parseGoogleCredentials } from "./google-sign-in.ts";

/** Which model to call, where, and with which key. */
export interface ModelSettings {
  provider: Provider;
  model: string;
  /** The provider's base URL. Only Anthropic, OpenAI and the Gateway have a default. */
  url?: string;
  key?: string;
  /** Signs requests to Bedrock, in place of a key. */
  aws?: { region: string; accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  /** Gets tokens for Vertex, in place of a key. */
  google?: GoogleCredentials;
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
  azure: "AZURE_OPENAI_API_KEY",
  bedrock: "AWS_BEARER_TOKEN_BEDROCK",
  vertex: "GOOGLE_VERTEX_API_KEY",
};

const FOREIGN_URL_VARIABLES: Partial<Record<Provider, string[]>> = {
  anthropic: ["ANTHROPIC_BASE_URL"],
  openai: ["OPENAI_BASE_URL"],
  bedrock: ["AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"],
};

/** The providers that have no one public address. */
const URL_EXAMPLES: Partial<Record<Provider, string>> = {
  "openai-compatible": "your model server, such as http://localhost:11434/v1",
  azure: "your resource's endpoint, such as https://RESOURCE.openai.azure.com",
  bedrock: "your region's endpoint, such as https://bedrock-runtime.eu-west-2.amazonaws.com",
  vertex:
    "your project's endpoint, such as https://europe-west1-aiplatform.googleapis.com/v1/projects/PROJECT/locations/europe-west1",
};

const PRINTABLE_WORD = /^[\x21-\x7e]+$/;
const VERTEX_PATH = /\/projects\/[^/]+\/locations\/[^/]+\/*$/;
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
  aws?: ModelSettings["aws"];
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
  const foreign = FOREIGN_URL_VARIABLES[provider]?.find((label) => variable(label).value);
  if (!url.value && foreign) {
    throw invalid(
      `${foreign} is set, but only JUNIOR_MODEL_URL says where documents go. Set that, or unset ${foreign}.`,
    );
  }
  const key = variable(variable("JUNIOR_MODEL_KEY").value ? "JUNIOR_MODEL_KEY" : KEY_VARIABLES[provider]);
  return checked(provider, model, {
    url,
    key,
    ...(provider === "bedrock" && bedrockFrom(variable, url, key)),
    ...(provider === "vertex" && vertexFrom(variable, url, key)),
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

/** The region gives the address, and access keys may stand in for an API key. */
function bedrockFrom(variable: (label: string) => Setting, url: Setting, key: Setting): Partial<Given> {
  const region = (): string => placeName(variable("AWS_REGION"), "eu-west-2");
  const address = { ...url, value: url.value ?? `https://bedrock-runtime.${region()}.amazonaws.com` };
  if (key.value) return { url: address };
  const [accessKeyId, secretAccessKey, sessionToken] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
  ].map((label) => readKey(variable(label)));
  if (!accessKeyId || !secretAccessKey) {
    throw invalid(
      `${key.label} is not set. Set it to a Bedrock API key, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Profiles and instance roles are never read.`,
    );
  }
  return { url: address, aws: { region: region(), accessKeyId, secretAccessKey, sessionToken } };
}

/** The project and location give the address, and a credentials file may stand in for an API key. */
function vertexFrom(variable: (label: string) => Setting, url: Setting, key: Setting): Partial<Given> {
  const address = { ...url, value: url.value ?? vertexUrl(variable) };
  if (key.value) return { url: address };
  const { label, value: path } = variable("GOOGLE_APPLICATION_CREDENTIALS");
  if (!path) throw invalid(`${label} is not set. Set it to your credentials file. No other place is searched for one.`);
  let value: string;
  try {
    value = new TextDecoder().decode(readFileSync(path)).trim();
  } catch {
    throw invalid(`${label} names a file that is missing or unreadable. Check the path.`);
  }
  if (!value.startsWith("{")) throw notGoogleCredentials(label);
  return { url: address, key: { label, value } };
}

function vertexUrl(variable: (label: string) => Setting): string {
  const project = placeName(variable("GOOGLE_CLOUD_PROJECT"), "legal-ai-123456");
  const location = placeName(variable("GOOGLE_CLOUD_LOCATION"), "europe-west1");
  const hosts: Record<string, string> = { global: "aiplatform", eu: "aiplatform.eu.rep", us: "aiplatform.us.rep" };
  const host = Object.hasOwn(hosts, location) ? hosts[location] : `${location}-aiplatform`;
  return `https://${host}.googleapis.com/v1/projects/${project}/locations/${location}`;
}

/** It becomes part of an address. There is no default, since it decides which country documents go to. */
function placeName({ label, value = "" }: Setting, example: string): string {
  if (/^[a-z\d-]{1,63}$/.test(value)) return value;
  throw invalid(`${label} must be set, to a name such as ${example}.`);
}

function checked(provider: Provider, model: string, given: Given): ModelSettings {
  const url = readUrl(provider, given);
  const contextWindow = readContextWindow(given.contextWindow);
  const settings = { provider, model, ...(url && { url }), ...(contextWindow && { contextWindow }) };
  if (given.aws) return { ...settings, aws: given.aws };
  if (provider === "vertex" && given.key.value?.startsWith("{")) return { ...settings, google: readGoogle(given.key) };
  const key = readKey(given.key);
  // A server of the user's own may need no key; a provider's address always does.
  const needsKey = !url || provider === "azure" || provider === "bedrock" || provider === "vertex";
  if (!key && needsKey) throw invalid(`${given.key.label} is not set. Set it to your API key for this provider.`);
  return { ...settings, ...(key && { key }) };
}

function readUrl(provider: Provider, { url: { label, value }, allowHttp }: Given): string | undefined {
  const example = URL_EXAMPLES[provider];
  if (!value) {
    if (example) throw invalid(`${label} is not set. Set it to ${example}.`);
    return undefined;
  }
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw invalid(`${label} must start with https:// or http://. Set it to ${example ?? "the provider's base URL"}.`);
  }
  // The Azure portal offers an address for one operation, which ends in a query.
  const wrongPath =
    provider === "vertex"
      ? !VERTEX_PATH.test(url.pathname)
      : provider === "azure" && url.searchParams.has("api-version");
  if (wrongPath) throw invalid(`${label} must be ${example}.`);
  if (url.username || url.password || url.search || url.hash) {
    const place = allowHttp ? "JUNIOR_MODEL_KEY" : "its own field";
    throw invalid(`${label} must hold no user name, password, ? or #. Put the key in ${place}.`);
  }
  if (!isPrivate(url) && allowHttp?.value !== "1") {
    const otherwise = allowHttp ? `, or set ${allowHttp.label}=1 if you trust that network` : "";
    throw invalid(`${label} would send documents to another computer unencrypted. Use https://${otherwise}.`);
  }
  return value;
}

/** Whether what is sent there is hidden from the network. */
function isPrivate({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && isLoopback(hostname));
}

function readGoogle({ label, value = "" }: Setting): GoogleCredentials {
  const credentials = parseGoogleCredentials(value);
  if (credentials && URL.canParse(credentials.token_uri) && isPrivate(new URL(credentials.token_uri)))
    return credentials;
  throw notGoogleCredentials(label);
}

function notGoogleCredentials(label: string): JuniorError {
  return invalid(
    `${label} is not a whole Google credentials file. Use a service account's JSON key, or the file that gcloud's application-default login saves.`,
  );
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
