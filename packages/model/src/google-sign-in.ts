// Turns the Google credentials file that the user named into an access token. Google's own library is not used, since
// it would bypass our proxy and redirect rules, and some kinds of file make it run programs or ask a metadata address.
import { createPrivateKey, hash, sign } from "node:crypto";
import { z } from "zod";

const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const ASSERTION_SECONDS = 3600;
/** A token is renewed this long before its end. */
const MARGIN_MS = 300_000;

const tokenUri = z.string().default("https://oauth2.googleapis.com/token");

function isRsaKey(pem: string): boolean {
  try {
    return createPrivateKey(pem).asymmetricKeyType === "rsa";
  } catch {
    return false;
  }
}

const credentialsSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("service_account"),
    client_email: z.string(),
    private_key: z.string().refine(isRsaKey),
    private_key_id: z.string().optional(),
    token_uri: tokenUri,
  }),
  // What `gcloud auth application-default login` saves.
  z.object({
    type: z.literal("authorized_user"),
    client_id: z.string(),
    client_secret: z.string(),
    refresh_token: z.string(),
    token_uri: tokenUri,
  }),
]);
export type GoogleCredentials = z.infer<typeof credentialsSchema>;

/** Undefined for anything else. The parsers' errors would quote the key. */
export function parseGoogleCredentials(json: string): GoogleCredentials | undefined {
  try {
    return credentialsSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

function grantFor(credentials: GoogleCredentials): Record<string, string> {
  if (credentials.type === "authorized_user") {
    const { client_id, client_secret, refresh_token } = credentials;
    return { grant_type: "refresh_token", client_id, client_secret, refresh_token };
  }
  const iat = Math.floor(Date.now() / 1000);
  const signed = [
    { alg: "RS256", typ: "JWT", kid: credentials.private_key_id },
    { iss: credentials.client_email, scope: SCOPE, aud: credentials.token_uri, iat, exp: iat + ASSERTION_SECONDS },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const signature = sign("sha256", Buffer.from(signed), credentials.private_key).toString("base64url");
  return { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion: `${signed}.${signature}` };
}

const tokenSchema = z.object({ access_token: z.string(), expires_in: z.number() });

/** A device makes a new client for every step of a Turn, so the token is kept here. */
let latest: { owner: string; token: string; renewAt: number } | undefined;

export async function googleAccessToken(
  credentials: GoogleCredentials,
  fetch: typeof globalThis.fetch,
): Promise<string> {
  const owner = hash("sha256", JSON.stringify(credentials));
  if (latest?.owner === owner && Date.now() < latest.renewAt) return latest.token;
  const response = await fetch(credentials.token_uri, {
    method: "POST",
    body: new URLSearchParams(grantFor(credentials)),
  });
  const { access_token: token, expires_in: seconds } = tokenSchema.parse(await response.json());
  latest = { owner, token, renewAt: Date.now() + seconds * 1000 - MARGIN_MS };
  return token;
}
