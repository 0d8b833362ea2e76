"""Draws the benchmark page's chart from that page's own table."""

import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
CROWDS = ("1,000 tenants", "One hot tenant")
BARS = {"Quotum": ("#2563eb", "Quotum, on disk"), "`limits`": ("#94a3b8", "limits, in memory")}
LEFT, WIDTH, HEIGHT = 130, 340, 24

page = (DOCS / "internals/benchmark.md").read_text(encoding="utf-8")
rates = {
    name: re.search(rf"\| {name}: calls a second \| \| (\S+) \| (\S+) \|", page).groups()
    for name in BARS
}
most = max(int(rate.replace(",", "")) for row in rates.values() for rate in row)
shapes = ['<text x="16" y="28" font-weight="bold">Decisions a second, with 256 callers</text>']
for column, crowd in enumerate(CROWDS):
    top = 48 + column * 72
    shapes.append(f'<text x="16" y="{top + HEIGHT + 7}">{crowd}</text>')
    for row, (name, (colour, label)) in enumerate(BARS.items()):
        rate, y = rates[name][column], top + row * (HEIGHT + 4)
        length = WIDTH * int(rate.replace(",", "")) // most
        shapes += [
            f'<rect x="{LEFT}" y="{y}" width="{length}" height="{HEIGHT}" fill="{colour}"/>',
            f'<text x="{LEFT + length + 8}" y="{y + 17}">{rate} ({label})</text>',
        ]
lines = [
    '<svg xmlns="http://www.w3.org/2000/svg" width="660" height="190" font-family="sans-serif"'
    ' font-size="14" fill="#0f172a">',
    '<rect width="660" height="190" fill="#fff"/>',
    *shapes,
    "</svg>\n",
]
(DOCS / "images/client.svg").write_text("\n".join(lines), encoding="utf-8")
