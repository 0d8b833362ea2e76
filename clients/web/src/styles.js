const CSS = `
:host {
  --text: var(--quotum-text, light-dark(#18202f, #eceff5));
  --muted: var(--quotum-muted, light-dark(#586275, #a3acbd));
  --surface: var(--quotum-surface, light-dark(#fff, #171b24));
  --line: var(--quotum-border, light-dark(#e1e5ec, #303746));
  --accent: var(--quotum-accent, light-dark(#4547d6, #a0a6ff));
  --radius: var(--quotum-radius, 0.75em);
  --tone: var(--quotum-neutral, light-dark(#5d6b85, #94a1ba));
  display: block;
  color: var(--text);
  font-size: var(--quotum-font-size, 0.875rem);
  font-variant-numeric: tabular-nums;
  line-height: 1.45;
  overflow-wrap: break-word;
}
:host([hidden]) { display: none }
:host(quotum-limit-dialog) { display: contents }
:host(quotum-plan-table) { container-type: inline-size; width: 100% }
* { box-sizing: border-box; min-width: 0 }
p, h2 { margin: 0 }
b, h2 { font-weight: 600 }
svg { width: 1.15em; height: 1.15em; flex: none; vertical-align: -0.2em; fill: none; stroke: currentColor; stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round }
button { border: 0; background: none; color: inherit; font: inherit; cursor: pointer }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
.warning { --tone: var(--quotum-warning, light-dark(#9a5400, #f7b740)); --fill: var(--quotum-warning, light-dark(#e08a00, #f7b740)) }
.danger { --tone: var(--quotum-danger, light-dark(#c9252d, #ff8580)) }
.info { --tone: var(--accent) }
.muted, .small, .count, .price, p, tbody th { color: var(--muted) }
.count b, .price b { color: var(--text) }
.small { font-size: 0.9em }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
.row, .status, .message, .actions { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 0.75em }
.row { align-items: baseline }
.button { display: inline-block; padding: 0.55em 1em; border: 1px solid transparent; border-radius: calc(var(--radius) * 0.7); background: var(--accent); color: var(--quotum-on-accent, var(--surface)); font-weight: 600; text-align: center; text-decoration: none }
.button:hover { filter: brightness(0.94) }
.quiet, .notice .button, .pack .button { border-color: var(--line); background: var(--surface); color: var(--text) }
.card, .placeholder, dialog { border: 1px solid var(--line); border-radius: var(--radius); background: var(--surface) }

.meter { display: grid; gap: 0.5em }
.bar { height: 0.5em; overflow: hidden; border-radius: 1em; background: var(--line) }
.bar div { height: 100%; border-radius: inherit; background: var(--fill, var(--tone)) }
.empty { background: repeating-linear-gradient(120deg, var(--line) 0 4px, transparent 4px 8px) }
.status svg { margin-right: 0.35em }
.meter:is(.warning, .danger) .status b { color: var(--tone) }
.parts { display: flex; flex-wrap: wrap; gap: 0.3em 1.75em; margin: 0.75em 0 0 }
dt { color: var(--muted); font-size: 0.9em }
dd { margin: 0; font-weight: 600 }
.cap { margin-top: 0.9em; padding-left: 0.9em; border-left: 2px solid var(--line) }
.cap .meter { gap: 0.35em }

.chart { position: relative; display: grid; gap: 0.9em }
.chart .placeholder { display: grid; place-items: center; height: 12.5em }
.plot { display: grid; grid-template: 10.5em auto / auto 1fr; gap: 0.4em 0.6em; margin-top: 0.4em }
.ticks, .dates { display: flex; justify-content: space-between }
.ticks { flex-direction: column; line-height: 0; text-align: right; white-space: nowrap }
.dates { grid-column: 2 }
.days { display: flex; border-bottom: 1px solid var(--line); background: linear-gradient(var(--line) 1px, transparent 0) 0 0 / 100% 50% }
.day { display: flex; flex: 1; flex-direction: column-reverse; align-items: center }
.day:hover { background: color-mix(in srgb, var(--text) 7%, transparent) }
.day div { flex: none; width: min(72%, 3em); min-height: 1px }
.day div + div { min-height: 2px; border-bottom: 1px solid var(--surface) }
.day div, .key > :first-child { background: var(--series); forced-color-adjust: none; print-color-adjust: exact }
.legend, .key { display: flex; align-items: center; gap: 0.3em 0.45em }
.legend { flex-wrap: wrap; column-gap: 1.4em }
.key div { flex: none }
.key > :first-child { width: 0.75em; height: 0.75em; border-radius: 0.2em }
.key bdi { max-width: 14em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.c0 { --series: var(--quotum-series-1, var(--accent)) }
.c1 { --series: var(--quotum-series-2, light-dark(#0f9d94, #2fb8ad)) }
.c2 { --series: var(--quotum-series-3, light-dark(#cf7a00, #f7c560)) }
.c3 { --series: var(--quotum-series-4, light-dark(#a82d7d, #e26fb5)) }
.c4 { --series: var(--quotum-series-5, light-dark(#3a94dd, #a5dcff)) }
.others { --series: var(--tone) }

.notice, .badge { background: color-mix(in srgb, var(--fill, var(--tone)) 9%, var(--surface)) }
.notice { display: flex; align-items: start; gap: 0.75em; padding: 0.85em 1em; border: 1px solid color-mix(in srgb, var(--fill, var(--tone)) 35%, var(--surface)); border-radius: var(--radius) }
.notice + .notice { margin-top: 0.6em }
.notice > svg { font-size: 1.15em; color: var(--tone); margin-top: 0.05em }
.message { flex: 1; align-items: center; row-gap: 0.6em }
.text { flex: 1 1 16em }
.dismiss { flex: none; margin: 0.25em -0.5em 0 -0.25em; padding: 0.5em; color: var(--muted) }

dialog { width: min(31em, 100vw - 2em); max-width: none; padding: 1.7em 1.7em 0; scroll-padding-bottom: 5em; color: inherit; box-shadow: 0 1.5em 4em #0004 }
dialog::backdrop { background: #0b0f1899 }
dialog .content { display: grid; gap: 1.5em }
.heading { display: flex; align-items: center; gap: 1em }
h2 { font-size: 1.25em }
.badge { display: flex; flex: none; padding: 0.6em; border-radius: 50%; color: var(--tone); font-size: 1.3em }
.offer { display: grid; gap: 0.3em; padding: 1em }
.offer b { font-size: 1.15em }
.offer .small, .current, td svg { color: var(--accent); font-weight: 600 }
.ways { display: grid; gap: 0.75em }
.wait, .pack { display: flex; gap: 0.6em }
.wait svg { margin-top: 0.15em; color: var(--muted) }
.pack { align-items: center; padding: 0.8em 1em }
.pack .button { flex: none }
.actions { position: sticky; bottom: 0; justify-content: end; gap: 0.6em; margin: -0.7em -1.7em 0; padding: 0.7em 1.7em min(1.7em, 3vh); background: var(--surface) }
.failure { width: 100%; margin-top: 0.3em; color: var(--tone) }
[aria-disabled=true] { opacity: 0.6; cursor: progress }

.placeholder { padding: 3em; color: var(--muted); text-align: center }
.switch { width: fit-content; margin: 0 0 1em auto; padding: 3px; border-radius: var(--radius); background: var(--line) }
.switch button { padding: 0.35em 1em; border-radius: calc(var(--radius) - 3px) }
[aria-pressed=true] { background: var(--surface); font-weight: 600 }
.wide, .narrow { position: relative; overflow: auto }
table { width: 100%; border-collapse: collapse }
th, td { padding: 0.7em 1.2em; font-weight: 400; text-align: left }
thead th { padding-block: 1.2em; vertical-align: top }
th .price b { font-size: 1.55em }
tbody tr, tfoot { border-top: 1px solid var(--line) }
tfoot td { padding-block: 1.1em }
td .button { display: block; width: 100% }
.current svg { margin-right: 0.4em }
.held, .offer, .narrow:has(.held) th { background: color-mix(in srgb, var(--accent) 6%, var(--surface)) }
.wide thead th { width: 26% }
.wide .price b { white-space: nowrap }
.narrow { display: none }
.narrow + .narrow { margin-top: 1em }
.narrow tbody td { text-align: right }
@container (width < 44em) { .wide { display: none } .narrow { display: block } }
@media (width < 30em) { .actions .button { flex: auto; padding-block: 0.8em } }
@media (forced-colors: active) { .bar, [aria-pressed=true] { outline: 1px solid } .bar div { background: Highlight } }
`;

let sheet;

// A constructed sheet needs no exception in a content security policy.
export function styles() {
  if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(CSS);
  return sheet;
}
