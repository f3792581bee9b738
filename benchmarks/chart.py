"""A bar chart of rates, as SVG."""

from collections.abc import Mapping

_LEFT, _WIDTH, _ROW = 110, 520, 22


def bar_chart(groups: Mapping[str, Mapping[str, float]]) -> str:
    """Each group has a title and a scale of its own."""
    shapes, y = [], 0
    for title, rates in groups.items():
        y += _ROW + 10
        shapes.append(f'<text x="10" y="{y - 8}" font-weight="bold">{title}</text>')
        for name, rate in rates.items():
            length = round(_WIDTH * rate / max(rates.values()))
            colour = "#9aa5b1" if name == "floor" else "#2563eb"
            shapes.append(f'<text x="{_LEFT - 8}" y="{y + 13}" text-anchor="end">{name}</text>')
            shapes.append(f'<rect x="{_LEFT}" y="{y}" width="{length}" height="{_ROW - 5}" fill="{colour}"/>')
            shapes.append(f'<text x="{_LEFT + length + 6}" y="{y + 13}">{rate:,.0f}</text>')
            y += _ROW
    size = f'width="{_LEFT + _WIDTH + 70}" height="{y + 10}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>", ""])
