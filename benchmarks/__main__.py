"""`make bench`. Run some parts only with: python -m benchmarks small large. Needs Linux, for its memory figures."""

import sys

from benchmarks import background, cold_start, convert, single, sync
from benchmarks.chart import bar_chart
from benchmarks.rig import ROOT

SMALL, LARGE = 10_000, 100_000


def large() -> None:
    results = sync.report(LARGE)
    groups = {
        f"{step.capitalize()}, {LARGE:,} items: items a second": {"floor": results["bulk upsert"][step].floor.rate}
        | {name: steps[step].ours.rate for name, steps in results.items()}
        for step in ("unchanged", "first load")
    }
    (ROOT / "docs/performance.svg").write_text(bar_chart(groups))


PARTS = {
    "small": lambda: sync.report(SMALL),
    "large": large,
    "latency": lambda: sync.report(SMALL, 0.005, ("bulk upsert", "import")),
    "billing": lambda: sync.report_billing(SMALL),
    "single": lambda: single.report(LARGE),
    "media": background.media,
    "webhooks": background.webhooks,
    "cold-start": cold_start.main,
    "convert": lambda: convert.main([SMALL, LARGE]),
}
ONLY_ON_REQUEST = {"split": background.split_at_the_limit}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        (PARTS | ONLY_ON_REQUEST)[part]()
