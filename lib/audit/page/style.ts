/** The page's style sheet, for light and dark screens. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --ink: #1c2128; --faint: #59636e; --rule: #d8dee4; --paper: #fff; --panel: #f6f8fa;
  --caught: #1f6feb; --harmless: #a9b4c0; --missed: #cf222e; --good: #1a7f37;
}
@media (prefers-color-scheme: dark) {
  :root {
    --ink: #e6edf3; --faint: #9aa4af; --rule: #30363d; --paper: #0d1117; --panel: #161b22;
    --caught: #4493f8; --harmless: #545d68; --missed: #ff6b63; --good: #3fb950;
  }
}
body {
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem;
  font: 1rem/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
}
h1 { margin: 0; font-size: 1.8rem; line-height: 1.25; }
h1.bad { color: var(--missed); }
h1.good { color: var(--good); }
h2 { margin: 2.2rem 0 .6rem; font-size: 1.2rem; }
h3 { margin: 0; font-size: 1rem; }
header p, dt, figcaption, footer, th { color: var(--faint); }
header p { margin: .2rem 0; }
code, pre { font: .875rem/1.5 ui-monospace, monospace; overflow-wrap: anywhere; }
pre { margin: .5rem 0; white-space: pre-wrap; }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: .75rem; }
dl div, article { padding: .75rem 1rem; border-radius: 6px; background: var(--panel); }
dd { margin: 0; font-size: 1.25rem; font-weight: 600; }
article { margin: .75rem 0; border-left: 4px solid var(--missed); }
article p, article ul { margin: .25rem 0; }
figure { margin: 0; }
svg { width: 100%; }
svg line { stroke: var(--rule); }
svg text { fill: var(--faint); font-size: 13px; }
pattern path { fill: var(--paper); }
pattern .ground { fill: var(--missed); }
.caught { fill: var(--caught); background: var(--caught); }
.harmless { fill: var(--harmless); background: var(--harmless); }
.missed {
  fill: url(#stripes);
  background: repeating-linear-gradient(-45deg, var(--missed) 0 3px, var(--paper) 3px 4px);
}
rect:hover { opacity: .7; }
figcaption { display: flex; flex-wrap: wrap; gap: 0 1.25rem; font-size: .875rem; }
figcaption span:last-child { margin-left: auto; }
figcaption i { display: inline-block; width: .8em; height: .8em; margin-right: .4em; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .925rem; }
th, td { padding: .35rem 1rem .35rem 0; border-bottom: 1px solid var(--rule); text-align: left; }
th { font-weight: 500; }
td { vertical-align: baseline; font-variant-numeric: tabular-nums; }
td:first-child { min-width: 11rem; }
summary { cursor: pointer; }
body > details, footer { margin-top: 2rem; }
footer { font-size: .875rem; }
`;
