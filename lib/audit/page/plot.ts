import type { AuditedChange } from "../schema.ts";
import { selectedShare } from "../totals.ts";
import { duration, percent, titleOf } from "../wording.ts";
import { type Markup, markup } from "./markup.ts";

const [WIDTH, HEIGHT] = [900, 240];
const [LEFT, TOP, BOTTOM] = [48, 12, 12];
const WIDEST_BAR = 56;

/** A bar that saves nothing still shows, in its colour. */
const LOWEST_BAR = 4;

const LEGEND = {
  caught: "Broke a test, and the plan caught it",
  harmless: "Broke no test",
  missed: "Missed",
};

function outcomeOf({ missed_test_ids, failed_count }: AuditedChange): keyof typeof LEGEND {
  if (missed_test_ids.length > 0) return "missed";
  return failed_count > 0 ? "caught" : "harmless";
}

const heightOf = (share: number): number => share * (HEIGHT - TOP - BOTTOM);
const rounded = (value: number): string => value.toFixed(2);

function gridLine(share: number): Markup {
  const y = rounded(HEIGHT - BOTTOM - heightOf(share));
  return markup`<line x1="${LEFT}" x2="${WIDTH}" y1="${y}" y2="${y}"/>
<text x="${LEFT - 8}" y="${y}" dy="0.35em" text-anchor="end">${percent(share)}</text>`;
}

function bar(change: AuditedChange, at: number, slot: number): Markup {
  const saved = 1 - selectedShare(change);
  const height = Math.max(LOWEST_BAR, heightOf(saved));
  const [x, y] = [LEFT + (at + 0.1) * slot, HEIGHT - BOTTOM - height].map(rounded);
  const outcome = outcomeOf(change);
  const time = duration(Math.max(0, change.test_ms - change.selected_ms));
  const words = `${titleOf(change)}: ${percent(saved)} saved (${time}). ${LEGEND[outcome]}`;
  const size = markup`width="${rounded(0.8 * slot)}" height="${rounded(height)}"`;
  return markup`<rect class="${outcome}" x="${x!}" y="${y!}" ${size}><title>${words}</title></rect>`;
}

/** A bar for each change, as high as the share of test time that its plan saved. */
export function savingsPlot(changes: readonly AuditedChange[], caption: string): Markup {
  const slot = Math.min(WIDEST_BAR, (WIDTH - LEFT) / changes.length);
  const keys = Object.entries(LEGEND)
    .map(([outcome, words]) => markup`<span><i class="${outcome}"></i>${words}</span>`);
  return markup`<figure>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Test time saved for each change">
<defs><pattern id="stripes" width="6" height="6" patternUnits="userSpaceOnUse"
patternTransform="rotate(45)"><path class="ground" d="M0 0h6v6H0z"/><path d="M0 0h1.5v6H0z"/></pattern></defs>
${[0, 0.25, 0.5, 0.75, 1].map(gridLine)}
${changes.map((change, at) => bar(change, at, slot))}
</svg>
<figcaption>${keys}<span>${caption}</span></figcaption>
</figure>`;
}
