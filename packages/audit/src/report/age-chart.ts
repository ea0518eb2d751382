import { describeDuration } from "@junior-sealed/protocol";
import { number } from "../words.ts";
import type { ReportFacts, Stored } from "./facts.ts";
import { type Html, html } from "./html.ts";

const STATUSES: [Stored["status"], string][] = [
  ["live", "Within its limit"],
  ["held", "On hold"],
  ["awaiting_purge", "Expired, awaiting the next purge"],
  ["overdue", "Overdue"],
];
const UNITS = [
  ["days", 86_400],
  ["hours", 3600],
  ["minutes", 60],
  ["seconds", 1],
] as const;
const PLOT = { width: 720, top: 44, bottom: 190, height: 236 };
const MAX_BARS = 24;

/** The stored Conversations by time since their last activity, against a line at the policy's limit. */
export function ageChart({ stored, policy, checkpoint }: ReportFacts): Html {
  if (stored.length === 0) return html`<p class="none">No Conversation is stored.</p>`;
  const limit = policy.retentionSeconds;
  const [unit, unitSeconds] = UNITS.find(([, seconds]) => limit >= 3 * seconds) ?? UNITS[3];
  const step = Math.ceil(limit / unitSeconds / MAX_BARS);
  const within = Math.ceil(limit / unitSeconds / step);
  const bars: Stored[][] = Array.from({ length: within + 1 }, () => []);
  for (const conversation of stored) {
    const age = Math.max(0, checkpoint.time - conversation.row.lastActivityAt) / 1000;
    bars[age >= limit ? within : Math.floor(age / unitSeconds / step)]?.push(conversation);
  }

  const margin = 12;
  const slot = (PLOT.width - margin - 96) / within;
  const limitX = margin + within * slot;
  const scale = (PLOT.bottom - PLOT.top) / Math.max(...bars.map((bar) => bar.length));
  const drawn = bars.map((bar, position) => {
    const [x, width] = position < within ? [margin + position * slot + 3, slot - 6] : [limitX + 28, 40];
    let y = PLOT.bottom;
    const pieces = STATUSES.map(([status]) => {
      const count = bar.filter((conversation) => conversation.status === status).length;
      // One overdue Conversation must stay visible beside ten thousand live ones.
      const height = count && Math.max(3, count * scale);
      y -= height;
      return count > 0 && html`<rect class="${status}" x="${x}" y="${y}" width="${width}" height="${height}"/>`;
    });
    const total =
      bar.length > 0 && html`<text class="total" x="${x + width / 2}" y="${y - 5}">${number(bar.length)}</text>`;
    const tick = position < within ? html`<text x="${x - 3}" y="${PLOT.bottom + 17}">${position * step}</text>` : "";
    return [pieces, total, tick];
  });

  const legend = STATUSES.map(([status, label]) => {
    const count = stored.filter((conversation) => conversation.status === status).length;
    return html`<li><span class="swatch ${status}"></span>${label}: <b>${number(count)}</b></li>`;
  });
  return html`<p>Each bar counts Conversations. One whose owner chose a shorter retention can be due before the line.</p>
<figure>
<svg viewBox="0 0 ${PLOT.width} ${PLOT.height}" role="img" aria-label="Stored Conversations by age, against the limit">
<rect class="beyond" x="${limitX}" y="0" width="${PLOT.width - limitX}" height="${PLOT.bottom}"/>
${drawn}
<line class="axis" x1="${margin}" x2="${PLOT.width}" y1="${PLOT.bottom}" y2="${PLOT.bottom}"/>
<line class="limit" x1="${limitX}" x2="${limitX}" y1="0" y2="${PLOT.bottom + 4}"/>
<text class="limit" x="${limitX - 8}" y="14">Limit: ${describeDuration(limit)}</text>
<text x="${limitX + 48}" y="${PLOT.bottom + 17}">Past the limit</text>
<text x="${limitX / 2}" y="${PLOT.height - 6}">Time since last activity, in ${unit}</text>
</svg>
<figcaption><ul class="legend">${legend}</ul></figcaption>
</figure>`;
}
