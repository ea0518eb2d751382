// Single sign-on by OpenID Connect's device-code flow (RFC 8628). Each poll is one request, so any replica can make it.
import { JuniorError, type SignOnStart, signOnStartSchema } from "@junior-sealed/protocol";
import { blockedResponse, networkFault } from "@junior-sealed/system/network";
import * as oidc from "openid-client";
import { GOOGLE_ISSUER, isEntra, judgeClaims, type Verdict } from "./identity-claims.ts";

const DEVICE_CODE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";
const TIMEOUT_SECONDS = 15;
const LONGEST_SIGN_ON_SECONDS = 1800;
const REFUSALS = ["access_denied", "authorization_declined", "bad_verification_code", "expired_token", "invalid_grant"];

type Answer = "pending" | "slow-down" | Verdict;
type Tokens = Awaited<ReturnType<typeof oidc.genericGrantRequest>>;

export interface IdentityProvider {
  start(): Promise<Omit<SignOnStart, "handle"> & { deviceCode: string }>;
  /** An email only once the provider has vouched for it and its domain is allowed. */
  poll(deviceCode: string): Promise<Answer>;
}

interface ProviderSettings {
  issuer: URL;
  clientId: string;
  secret?: string;
  domains: string[];
}

function readSettings(env: NodeJS.ProcessEnv): ProviderSettings {
  const mistake = (message: string): JuniorError => new JuniorError("invalid_setting", message);
  const { JUNIOR_OIDC_ISSUER: address = "", JUNIOR_OIDC_CLIENT_ID: clientId } = env;
  const issuer = URL.canParse(address) ? new URL(address) : undefined;
  const local = issuer?.protocol === "http:" && ["127.0.0.1", "localhost", "[::1]"].includes(issuer.hostname);
  if (!issuer || (issuer.protocol !== "https:" && !local)) {
    throw mistake("JUNIOR_OIDC_ISSUER must be your identity provider's https:// address.");
  }
  if (!clientId) throw mistake("Single sign-on needs JUNIOR_OIDC_CLIENT_ID. Copy it from your identity provider.");
  const domains = (env.JUNIOR_OIDC_DOMAINS ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (domains.length === 0 || !domains.every((domain) => /^[a-z\d-]+(\.[a-z\d-]+)+$/.test(domain))) {
    throw mistake("JUNIOR_OIDC_DOMAINS must list the email domains that may sign in, such as example.com,example.org.");
  }
  return { issuer, clientId, secret: env.JUNIOR_OIDC_CLIENT_SECRET || undefined, domains };
}

/** Only an error's codes are kept: the rest can hold tokens. Entra ID adds a number that its documentation explains. */
function codeOf(error: unknown): string {
  const body = error instanceof oidc.ResponseBodyError ? error.cause : undefined;
  const code = body?.error ?? (error as { code?: unknown } | undefined)?.code;
  if (typeof code !== "string" || !/^\w{1,60}$/.test(code)) return "no usable answer";
  const [number] = Array.isArray(body?.error_codes) ? body.error_codes : [];
  return Number.isInteger(number) ? `${code}, AADSTS${number}` : code;
}

function providerFault(error: unknown): JuniorError {
  const fault = networkFault(error, "the identity provider");
  return new JuniorError(
    "invalid_setting",
    fault?.message ??
      `The identity provider failed (${codeOf(error)}). Check that it is up, that the client may use the device-code flow, and the JUNIOR_OIDC_ settings.`,
  );
}

/** Google's device flow is older than the standard, and calls `verification_uri` `verification_url`. */
const askProvider: oidc.CustomFetch = async (url, options) => {
  const response = await fetch(url, options as RequestInit);
  const blocked = blockedResponse(response, "the identity provider");
  if (blocked) throw blocked;
  const body = await response
    .clone()
    .json()
    .catch(() => undefined);
  if (typeof body?.verification_url !== "string") return response;
  return Response.json({ verification_uri: body.verification_url, ...body }, { status: response.status });
};

/** Checks the settings at once, and reaches the provider on first use: its outage must not stop the server. */
export function createIdentityProvider(env: NodeJS.ProcessEnv): IdentityProvider {
  const { issuer, clientId, secret, domains } = readSettings(env);
  let discovered: oidc.Configuration | undefined;

  const authenticate: oidc.ClientAuth = (server, client, body, headers) => {
    // Google documents the secret in the token request's body, and nowhere else.
    const isGoogle = issuer.origin === GOOGLE_ISSUER;
    if (!secret || (isGoogle && !body.has("grant_type"))) return oidc.None()(server, client, body, headers);
    const basic = !isGoogle && (server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true);
    return (basic ? oidc.ClientSecretBasic(secret) : oidc.ClientSecretPost(secret))(server, client, body, headers);
  };

  async function configuration(): Promise<oidc.Configuration> {
    const execute = [
      oidc.enableNonRepudiationChecks,
      ...(issuer.protocol === "http:" ? [oidc.allowInsecureRequests] : []),
    ];
    discovered ??= await oidc.discovery(issuer, clientId, undefined, authenticate, {
      execute,
      timeout: TIMEOUT_SECONDS,
      [oidc.customFetch]: askProvider,
    });
    return discovered;
  }

  async function start(): ReturnType<IdentityProvider["start"]> {
    const config = await configuration();
    // Entra ID states the sign-in name only for the scope `profile`.
    const scope = isEntra(config.serverMetadata().issuer) ? "openid email profile" : "openid email";
    const started = await oidc.initiateDeviceAuthorization(config, { scope });
    const shown = signOnStartSchema.omit({ handle: true }).parse({
      verificationUrl: started.verification_uri_complete ?? started.verification_uri,
      userCode: started.user_code,
      intervalSeconds: Math.ceil(started.interval ?? 5),
      expiresInSeconds: Math.min(started.expires_in, LONGEST_SIGN_ON_SECONDS),
    });
    return { ...shown, deviceCode: started.device_code };
  }

  const grant = (config: oidc.Configuration, deviceCode: string): Promise<Tokens> =>
    oidc.genericGrantRequest(config, DEVICE_CODE_GRANT, { device_code: deviceCode });

  /** Google may name itself with or without https://. A code is redeemed once, so one answer is checked under each name. */
  function grantByGoogle(server: oidc.ServerMetadata, deviceCode: string): Promise<Tokens> {
    let answer: Promise<Response> | undefined;
    function redeemAsIssuer(name: string): Promise<Tokens> {
      const config = new oidc.Configuration({ ...server, issuer: name }, clientId, undefined, authenticate);
      oidc.enableNonRepudiationChecks(config);
      config.timeout = TIMEOUT_SECONDS;
      config[oidc.customFetch] = async (url, options) => {
        if (url !== server.token_endpoint) return askProvider(url, options);
        answer ??= askProvider(url, options);
        return (await answer).clone();
      };
      return grant(config, deviceCode);
    }
    return redeemAsIssuer(GOOGLE_ISSUER).catch(() => redeemAsIssuer(issuer.host));
  }

  async function redeem(deviceCode: string): Promise<Answer> {
    const config = await configuration();
    const server = config.serverMetadata();
    const tokens = await (server.issuer === GOOGLE_ISSUER
      ? grantByGoogle(server, deviceCode)
      : grant(config, deviceCode));
    const identity = tokens.claims();
    if (!identity) return { refused: "the provider gave no ID token" };
    const hasAllClaims = "email_verified" in identity || isEntra(server.issuer);
    const claims = hasAllClaims ? identity : await oidc.fetchUserInfo(config, tokens.access_token, identity.sub);
    return judgeClaims(server.issuer, claims, domains);
  }

  return {
    start: () => start().catch((error: unknown) => Promise.reject(providerFault(error))),
    poll: (deviceCode) =>
      redeem(deviceCode).catch((error: unknown) => {
        const said = error instanceof oidc.ResponseBodyError ? error.error : "";
        if (said === "authorization_pending") return "pending";
        if (said === "slow_down") return "slow-down";
        if (REFUSALS.includes(said)) return { refused: `the provider answered ${codeOf(error)}` };
        throw providerFault(error);
      }),
  };
}
