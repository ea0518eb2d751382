// How each provider is reached. Every client is given its address and its credentials, so none looks for its own in
// the environment, in a profile or at a cloud's metadata address.
import type { ModelName, Provider } from "@junior-sealed/protocol";
import { googleAccessToken } from "./google-sign-in.ts";
import type { SdkModel, SdkOptions } from "./sdk.ts";
import type { ModelSettings } from "./settings.ts";

type Fetch = typeof globalThis.fetch;

/** Makes the provider's client on top of the given `fetch`. */
export type Connect = (fetch: Fetch) => SdkModel;

const PUBLIC_URLS: Partial<Record<Provider, string>> = {
  anthropic: "https://api.anthropic.com/v1",
  openai: "https://api.openai.com/v1",
  gateway: "https://ai-gateway.vercel.sh/v4/ai",
};

/** What an address with no path gets, where that is not `/v1`. */
const USUAL_PATHS: Partial<Record<Provider, string>> = { gateway: "/v4/ai", azure: "/openai/v1", bedrock: "" };

/** Sent with every request. Given `store: false`, the SDK also asks a reasoning model for its encrypted reasoning. */
export const PROVIDER_SWITCHES: Partial<Record<Provider, SdkOptions>> = {
  openai: { openai: { store: false } },
  azure: { azure: { store: false } },
  gateway: { gateway: { zeroDataRetention: true, caching: "auto" }, openai: { store: false } },
};

export const isClaude = ({ model }: ModelName): boolean => /(^|[./])claude-/.test(model);

/** The name under which this model's client files a part's provider options, such as its signature. */
export function optionsNamespace(name: ModelName): string {
  if (name.provider === "vertex") return isClaude(name) ? "anthropic" : "googleVertex";
  if (name.provider === "bedrock") return "amazonBedrock";
  return name.provider === "openai-compatible" ? "compatible" : name.provider;
}

/** Where requests go, or undefined when the settings lack the URL or the key that this takes. */
export function baseUrl({ provider, url, key }: ModelSettings): string | undefined {
  if (!url) return key ? PUBLIC_URLS[provider] : undefined;
  if (!URL.canParse(url)) return undefined;
  const { origin, pathname } = new URL(url);
  return origin + (pathname.replace(/\/+$/, "") || (USUAL_PATHS[provider] ?? "/v1"));
}

/** Loads this provider's client and no other. */
export async function loadProvider(settings: ModelSettings, baseURL: string): Promise<Connect> {
  const { provider, model, key, aws } = settings;
  // Left without a key, a client would look for one in the environment or ask Vercel for a token.
  const apiKey = key || "none";
  switch (provider) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return (fetch) => createAnthropic({ baseURL, apiKey, fetch }).messages(model);
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return (fetch) => createOpenAI({ baseURL, apiKey, fetch }).responses(model);
    }
    case "gateway": {
      const { createGateway } = await import("@ai-sdk/gateway");
      return (fetch) => createGateway({ baseURL, apiKey, fetch }).languageModel(model);
    }
    case "openai-compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const options = { name: optionsNamespace(settings), baseURL, apiKey: key, includeUsage: true };
      return (fetch) => createOpenAICompatible({ ...options, fetch }).chatModel(model);
    }
    case "azure": {
      const { createAzure } = await import("@ai-sdk/azure");
      return (fetch) => createAzure({ baseURL, apiKey, fetch }).responses(model);
    }
    case "bedrock": {
      const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
      // An empty key makes the client sign its requests instead.
      const credentials = aws ? { ...aws, apiKey: "" } : { apiKey };
      return (fetch) => createAmazonBedrock({ baseURL, ...credentials, fetch }).languageModel(model);
    }
    case "vertex":
      return loadVertex(settings, baseURL);
  }
}

/** The `edge` clients are the ones without Google's library, which searches the machine for credentials. */
async function loadVertex(settings: ModelSettings, url: string): Promise<Connect> {
  const { model, key = "none", google } = settings;
  const token = async (fetch: Fetch): Promise<string> => (google ? googleAccessToken(google, fetch) : key);
  if (isClaude(settings)) {
    const { createGoogleVertexAnthropic } = await import("@ai-sdk/google-vertex/anthropic/edge");
    const baseURL = `${url}/publishers/anthropic/models`;
    return (fetch) =>
      createGoogleVertexAnthropic({ baseURL, fetch, generateAuthToken: () => token(fetch) }).languageModel(model);
  }
  const { createGoogleVertex } = await import("@ai-sdk/google-vertex/edge");
  // The Gemini client takes an API key but no token, so the token replaces the key on its way out.
  const withToken =
    (fetch: Fetch): Fetch =>
    async (input, init) => {
      const headers = new Headers(init?.headers);
      headers.delete("x-goog-api-key");
      headers.set("authorization", `Bearer ${await token(fetch)}`);
      return fetch(input, { ...init, headers });
    };
  const baseURL = `${url}/publishers/google`;
  return (fetch) =>
    createGoogleVertex({ baseURL, apiKey: key, fetch: google ? withToken(fetch) : fetch }).languageModel(model);
}
