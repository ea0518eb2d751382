import { html } from "./html.ts";

export const STYLES = html`<style>
:root { --ink: #1b2430; --soft: #55606e; --rule: #d9dee5; --wash: #f4f6f9; --good: #17663a; --bad: #b3261e; --warn: #8a5300; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
html { font: 15px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; color: var(--ink); background: #fff; }
body { max-width: 54rem; margin: 0 auto; padding: 3rem 1.5rem 4rem; counter-reset: section; }
h1, h2, .verdict strong { font-family: Georgia, "Times New Roman", serif; font-weight: 600; line-height: 1.2; }
h1 { font-size: 2.2rem; margin: .2rem 0 .5rem; }
h2 { font-size: 1.4rem; margin: 2.8rem 0 .7rem; }
h2::before { counter-increment: section; content: counter(section) ". "; color: var(--soft); }
h3 { font-size: .93rem; margin: 1.2rem 0 .4rem; }
h2, h3, h2 + p { break-after: avoid; }
p, ul, ol { margin: .5rem 0; }
li { margin: .3rem 0; break-inside: avoid; }
code { font: .88em ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
header p, .note, .none, footer { color: var(--soft); }
header p { margin: 0; }
.note, footer { font-size: .87rem; }
.note { break-before: avoid; }
footer { margin-top: 2.5rem; padding-top: 1rem; border-top: 1px solid var(--rule); overflow-wrap: anywhere; }
.verdict { margin: 1.6rem 0 1rem; padding: 1.1rem 1.4rem; border-left: 5px solid var(--good); background: #eef7f1; }
.verdict strong { display: block; font-size: 1.55rem; color: var(--good); }
.verdict ul { padding-left: 1.1rem; margin-bottom: 0; }
.verdict.failed { border-color: var(--bad); background: #fcf0ef; }
.verdict.failed strong, .bad { color: var(--bad); }
.headline { display: grid; grid-template-columns: 1fr 1fr; gap: .6rem; margin: 1.6rem 0 0; break-inside: avoid; }
.headline div { padding: .9rem 1.4rem; background: var(--wash); }
.headline dt { color: var(--soft); }
.headline dd { font-weight: 400; font-size: .92rem; }
.headline dd > b { display: block; font-size: 1.4rem; }
.warn { color: var(--warn); }
.check { margin: 1.2rem 0 1rem; padding: .9rem 1.4rem; background: var(--wash); break-inside: avoid; }
.check ol { padding-left: 1.2rem; margin-bottom: 0; }
.key { display: block; margin: .45rem 0 .7rem; font-weight: 600; }
.key span { display: inline-block; margin-right: .6em; }
.finding { display: block; min-width: 10rem; }
.rows { overflow-x: auto; }
table { width: 100%; margin: .7rem 0; border-collapse: collapse; font-size: .92rem; font-variant-numeric: tabular-nums; }
th, td { padding: .4rem .9rem .4rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
thead th { border-color: var(--ink); font-size: .82rem; color: var(--soft); }
tr:first-child:not(:last-child), tr:nth-last-child(2), tr:nth-last-child(3) { break-after: avoid; }
tr, figure, .tiles, .rules { break-inside: avoid; }
.typed, dd, .columns * { overflow-wrap: anywhere; }
.nowrap { white-space: nowrap; }
dd { margin: 0; font-weight: 600; }
.rules { display: grid; grid-template-columns: 1fr 1fr; column-gap: 2.4rem; margin: .8rem 0 1.2rem; font-size: .92rem; }
.rules div { display: flex; justify-content: space-between; gap: 1rem; padding: .35rem 0; border-bottom: 1px solid var(--rule); }
.rules dt { flex: none; }
.rules dd { text-align: right; }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: .6rem; margin: 0; }
.tiles div { display: flex; flex-direction: column-reverse; justify-content: flex-end; padding: .6rem .9rem; background: var(--wash); }
.tiles dt { font-size: .82rem; color: var(--soft); }
.tiles dd { font-size: 1.6rem; line-height: 1.25; }
figure { margin: 1rem 0; }
svg { display: block; width: 100%; }
svg text { font-size: 11px; fill: var(--soft); text-anchor: middle; }
svg .total { fill: var(--ink); }
svg .axis { stroke: var(--soft); }
svg .beyond { fill: var(--wash); }
svg line.limit { stroke: var(--ink); stroke-width: 1.5; stroke-dasharray: 5 3; }
svg text.limit { fill: var(--ink); font-size: 12px; font-weight: 600; text-anchor: end; }
.live { fill: #8db1d8; background: #8db1d8; }
.held { fill: #3b3470; background: #3b3470; }
.awaiting_purge { fill: #f0c96b; background: #f0c96b; }
.overdue { fill: var(--bad); background: var(--bad); }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 0 1.5rem; padding: 0; list-style: none; font-size: .85rem; }
.swatch { display: inline-block; width: .7rem; height: .7rem; margin-right: .4rem; }
.columns { table-layout: fixed; margin: 1.1rem 0; font-size: .85rem; break-inside: avoid; }
.columns caption { padding-bottom: .25rem; border-bottom: 1px solid var(--ink); text-align: left; }
.columns caption code { color: var(--soft); margin-left: .5rem; }
.columns th, .columns td { padding-block: .16rem; font-weight: 400; }
.columns th { width: 28%; }
@media screen and (max-width: 40rem) { .rules, .headline { grid-template-columns: 1fr; } .tiles { grid-template-columns: 1fr 1fr; } }
@page {
  margin: 18mm 17mm;
  @bottom-left { content: "Junior Sealed retention audit"; font: 8pt sans-serif; color: #55606e; }
  @bottom-right { content: "Page " counter(page) " of " counter(pages); font: 8pt sans-serif; color: #55606e; }
}
@media print { html { font-size: 9.5pt; } body { max-width: none; padding: 0; } .rows { overflow: visible; } h2 { margin-top: 1.8rem; } }
</style>`;
