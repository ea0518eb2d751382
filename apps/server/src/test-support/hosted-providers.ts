// Mocks of Entra ID and Google, each a function from a request to its answer. They hold a client to the rules that the
// provider documents, and make no connection.
import { generateKeyPairSync, randomUUID, sign } from "node:crypto";

type Claims = Record<string, unknown>;

export interface HostedProvider {
  env: NodeJS.ProcessEnv;
  answer(request: Request): Promise<Response>;
  /** What the user does at the provider's page: signs in and gets these claims, or meets this error. */
  decide(outcome: Claims | string): void;
}

const CLIENT_ID = "00001111-aaaa-2222-bbbb-3333cccc4444";
export const TENANT = "aaaabbbb-0000-cccc-1111-dddd2222eeee";
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";

const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const KEYS = { keys: [{ ...publicKey.export({ format: "jwk" }), kid: "one", use: "sig" }] };

/** With the claim `forged`, the signature is of other bytes. */
function tokens({ forged, ...claims }: Claims): Response {
  const now = Math.floor(Date.now() / 1000);
  const signed = [
    { typ: "JWT", alg: "RS256", kid: "one" },
    { aud: CLIENT_ID, sub: randomUUID(), iat: now, exp: now + 3600, ...claims },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const signature = sign("sha256", Buffer.from(forged ? "other" : signed), privateKey).toString("base64url");
  return Response.json({
    token_type: "Bearer",
    expires_in: 3599,
    access_token: "opaque",
    id_token: `${signed}.${signature}`,
  });
}

const refuse = (status: number, error: string, more = {}): Response => Response.json({ error, ...more }, { status });

/**
 * From learn.microsoft.com/entra/identity-platform: v2-oauth2-device-code, id-token-claims-reference and
 * optional-claims-reference. `authority` is a tenant's id, or `organizations`.
 */
export function entra({ authority = TENANT, origin = "https://login.microsoftonline.com" } = {}): HostedProvider {
  const base = `${origin}/${authority}`;
  let outcome: Claims | string = "authorization_pending";
  let scopes: string[] = [];

  async function answer(request: Request): Promise<Response> {
    const form = new URLSearchParams(await request.text());
    switch (request.url) {
      case `${base}/v2.0/.well-known/openid-configuration`:
        return Response.json({
          issuer: `${origin}/${authority === "organizations" ? "{tenantid}" : authority}/v2.0`,
          device_authorization_endpoint: `${base}/oauth2/v2.0/devicecode`,
          token_endpoint: `${base}/oauth2/v2.0/token`,
          jwks_uri: `${base}/discovery/v2.0/keys`,
          token_endpoint_auth_methods_supported: ["client_secret_post", "private_key_jwt", "client_secret_basic"],
          id_token_signing_alg_values_supported: ["RS256"],
        });
      case `${base}/discovery/v2.0/keys`:
        return Response.json(KEYS);
    }
    // The device flow is for public clients, which may present no secret.
    if (form.has("client_secret") || request.headers.has("authorization"))
      return refuse(401, "invalid_client", { error_codes: [700025] });
    if (request.method !== "POST" || form.get("client_id") !== CLIENT_ID) return refuse(400, "unauthorized_client");
    if (request.url === `${base}/oauth2/v2.0/devicecode` && form.has("scope")) {
      scopes = String(form.get("scope")).split(" ");
      const page = { verification_uri: "https://microsoft.com/devicelogin", message: "To sign in, use a web browser." };
      return Response.json({ device_code: "code", user_code: "EWPU7M86B", expires_in: 900, interval: 1, ...page });
    }
    if (request.url !== `${base}/oauth2/v2.0/token` || form.get("grant_type") !== DEVICE_GRANT)
      return refuse(400, "invalid_request");
    if (form.get("device_code") !== "code") return refuse(400, "bad_verification_code");
    if (typeof outcome === "string") return refuse(400, outcome);
    // There is never an `email_verified`. Each other claim comes only with its scope.
    const { email, xms_edov, preferred_username, tid = TENANT, ...rest } = outcome;
    return tokens({
      iss: `${origin}/${tid}/v2.0`,
      tid,
      ver: "2.0",
      ...(scopes.includes("email") && { email, xms_edov }),
      ...(scopes.includes("profile") && { preferred_username }),
      ...rest,
    });
  }

  return {
    env: { JUNIOR_OIDC_ISSUER: `${base}/v2.0`, JUNIOR_OIDC_CLIENT_ID: CLIENT_ID, JUNIOR_OIDC_DOMAINS: "example.com" },
    answer,
    decide(decided) {
      outcome = decided;
    },
  };
}

/** From developers.google.com/identity: protocols/oauth2/limited-input-device and gsi/web/guides/verify-google-id-token. */
export function google(): HostedProvider {
  const [issuer, api] = ["https://accounts.google.com", "https://oauth2.googleapis.com"];
  const statuses: Record<string, number> = { authorization_pending: 428, slow_down: 403, access_denied: 403 };
  let outcome: Claims | string = "authorization_pending";

  async function answer(request: Request): Promise<Response> {
    const form = new URLSearchParams(await request.text());
    switch (request.url) {
      case `${issuer}/.well-known/openid-configuration`:
        return Response.json({
          issuer,
          device_authorization_endpoint: `${api}/device/code`,
          token_endpoint: `${api}/token`,
          jwks_uri: "https://www.googleapis.com/oauth2/v3/certs",
          token_endpoint_auth_methods_supported: ["client_secret_post", "client_secret_basic"],
          id_token_signing_alg_values_supported: ["RS256"],
        });
      case "https://www.googleapis.com/oauth2/v3/certs":
        return Response.json(KEYS);
    }
    if (request.method !== "POST" || form.get("client_id") !== CLIENT_ID) return refuse(401, "invalid_client");
    if (request.url === `${api}/device/code`) {
      const scopes = String(form.get("scope")).split(" ");
      if (!scopes.every((scope) => ["openid", "email", "profile"].includes(scope))) return refuse(400, "invalid_scope");
      const page = { verification_url: "https://www.google.com/device" };
      return Response.json({ device_code: "code", user_code: "GQVQ-JKEC", expires_in: 1800, interval: 5, ...page });
    }
    if (request.url !== `${api}/token` || form.get("client_secret") !== "secret") return refuse(401, "invalid_client");
    if (form.get("grant_type") !== DEVICE_GRANT) return refuse(400, "unsupported_grant_type");
    if (form.get("device_code") !== "code") return refuse(400, "invalid_grant");
    if (typeof outcome === "string") return refuse(statuses[outcome] ?? 400, outcome);
    const claims = outcome;
    // A code is good for one set of tokens.
    outcome = "invalid_grant";
    return tokens({ iss: issuer, azp: CLIENT_ID, ...claims });
  }

  return {
    env: {
      JUNIOR_OIDC_ISSUER: issuer,
      JUNIOR_OIDC_CLIENT_ID: CLIENT_ID,
      JUNIOR_OIDC_CLIENT_SECRET: "secret",
      JUNIOR_OIDC_DOMAINS: "example.com",
    },
    answer,
    decide(decided) {
      outcome = decided;
    },
  };
}
