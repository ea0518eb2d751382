import { tampered } from "@junior-sealed/crypto-envelope/verify";
import { decodeEvents, type SealedEvent } from "@junior-sealed/protocol";
import type { ServerLink } from "../account/server-link.ts";

const EVENTS_A_PAGE = 500;
const PAGES_AHEAD = 2;

/**
 * Decodes what the server sent as events. Broken framing is reported as tampering, since the user cannot have caused
 * it.
 */
export function decodePage(bytes: Uint8Array): SealedEvent[] {
  try {
    return decodeEvents(bytes);
  } catch {
    throw tampered("a page of events is malformed");
  }
}

/** Exactly the events in [from, to), in as many requests as the server's byte limit takes. */
async function fetchRange(link: ServerLink, route: string, from: number, to: number): Promise<SealedEvent[]> {
  const events: SealedEvent[] = [];
  while (from + events.length < to) {
    const path = `${route}?from=${from + events.length}&to=${to}`;
    const page = decodePage(await link.bytes({ path }));
    events.push(...page);
    if (page.length === 0 || from + events.length > to) throw tampered("events are missing or repeated");
  }
  return events;
}

/**
 * The events in [from, to), page by page, fetched ahead so that the server works while the device unseals. The `chain`
 * has no ciphertext, and is given even after expiry.
 */
export async function* eventPages(
  link: ServerLink,
  id: string,
  from: number,
  to: number,
  part: "events" | "chain" = "events",
): AsyncIterable<SealedEvent[]> {
  const ahead: Promise<SealedEvent[]>[] = [];
  for (let next = from; ; ) {
    for (; next < to && ahead.length <= PAGES_AHEAD; next += EVENTS_A_PAGE) {
      const page = fetchRange(link, `/conversations/${id}/${part}`, next, Math.min(to, next + EVENTS_A_PAGE));
      // A reader that stops early never awaits the pages behind it.
      page.catch(() => {});
      ahead.push(page);
    }
    const page = ahead.shift();
    if (!page) return;
    yield await page;
  }
}
