// Whose address an ID token proves. Each provider vouches for an address in its own way, and a bare `email` proves nothing.
import { z } from "zod";

/** An email address in lower case. Only ASCII is allowed, so that no look-alike letter turns into an allowed domain. */
export const emailSchema = z
  .string()
  .trim()
  .max(254)
  .regex(/^[!-?A-~]+@[A-Za-z\d.-]+$/)
  .toLowerCase();

export const GOOGLE_ISSUER = "https://accounts.google.com";
/** The tenant that holds every personal Microsoft account. */
const PERSONAL_TENANT = "9188040d-6c67-4c5b-b112-36a304b66dad";
const ENTRA_ISSUER = /\/([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\{tenantid\})\/v2\.0$/;

type Claims = Record<string, unknown>;

/** `refused` is the reason in our own words, for the operator's log. */
export type Verdict = { email: string } | { refused: string };

/** Entra ID's issuer names the tenant, on whichever of Microsoft's clouds. `issuer` is as the provider states it. */
export const isEntra = (issuer: string): boolean => ENTRA_ISSUER.test(issuer);

function entraAddress(issuer: string, claims: Claims): { address: unknown } | { refused: string } {
  const { tid, idp = issuer, acct, xms_edov: ownerVerified, email, preferred_username: signInName } = claims;
  // Whoever once had a mailbox at the firm can keep a personal account under that address for good.
  if (tid === PERSONAL_TENANT || idp === "live.com" || String(idp).includes(PERSONAL_TENANT))
    return { refused: "it is a personal Microsoft account" };
  // Microsoft documents a boolean. The same value as text is accepted too.
  if (["true", "1"].includes(String(ownerVerified).toLowerCase())) return { address: email };
  const tenant = ENTRA_ISSUER.exec(issuer)?.[1];
  const isMember = tid === tenant && String(idp).includes(`/${tenant}/`) && Number(acct ?? 0) === 0;
  if (!isMember) return { refused: "it is not a member of the issuer's own tenant, and xms_edov is not true" };
  // Only the tenant's administrators set a sign-in name, and only in a domain that they have proved to own.
  return { address: signInName ?? (ownerVerified === undefined ? email : undefined) };
}

export function judgeClaims(issuer: string, claims: Claims, domains: string[]): Verdict {
  // A personal Google account can be made under any address, and stays verified after its owner has left the firm.
  if (issuer === GOOGLE_ISSUER && !domains.includes(String(claims.hd).toLowerCase()))
    return { refused: "it is not a Google Workspace account of a domain in JUNIOR_OIDC_DOMAINS" };
  const unverified = { refused: "the provider does not state email_verified: true" };
  const otherwise = isEntra(issuer) ? entraAddress(issuer, claims) : unverified;
  const vouched = claims.email_verified === true ? { address: claims.email } : otherwise;
  if ("refused" in vouched) return vouched;
  const email = emailSchema.safeParse(vouched.address).data;
  if (email && domains.includes(email.slice(email.indexOf("@") + 1))) return { email };
  return { refused: "its verified address is not in a domain of JUNIOR_OIDC_DOMAINS" };
}
