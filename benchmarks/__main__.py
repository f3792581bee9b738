"""`make bench`. Needs Linux, for its memory figures."""

import random
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from itertools import product

from benchmarks import (
    arrivals,
    background,
    channels,
    cold_start,
    console,
    convert,
    jobs,
    locations,
    receivers,
    search,
    single,
    supplier,
    sync,
    wide,
)
from benchmarks.release import LAST_RELEASE, Release, unpacked
from benchmarks.rig import Scale

SMALL, LARGE = 10_000, 100_000
ONLY_ON_REQUEST = ("split",)


def scaled_parts(release: Release, through: list[str]) -> dict[str, Callable[[Scale], None]]:
    """Each runs for every number of items and every latency."""
    return {
        "sync": partial(sync.report, release, through),
        "single": partial(single.report, release),
        "jobs": jobs.report,
        "supplier": supplier.report,
        "arrivals": arrivals.report,
        "locations": locations.report,
        "channels": channels.report,
    }


def other_parts(release: Release, seed: int) -> dict[str, Callable[[], object]]:
    return {
        "billing": lambda: sync.report_billing(release, Scale(SMALL, seed)),
        "cold-start": lambda: cold_start.report(release),
        "wide": wide.report,
        "console": lambda: console.report(SMALL, LARGE, seed),
        "media": background.media,
        "webhooks": background.webhooks,
        "receivers": lambda: receivers.report(1000),
        "background-billing": background.billed_units,
        "convert": lambda: convert.main([SMALL, LARGE]),
        **{f"search-{name}": part for name, part in search.PARTS.items()},
        "split": background.split_at_the_limit,
    }


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", help="which parts to run")
    parser.add_argument("--items", type=int, nargs="+", default=[SMALL, LARGE], help="the sizes of the catalog")
    parser.add_argument("--latency", type=float, nargs="+", default=[0, 5], metavar="MS", help="added to each AWS call")
    parser.add_argument("--against", default=LAST_RELEASE, metavar="COMMIT", help="the earlier commit to run beside")
    parser.add_argument("--through", action="append", choices=sync.INTERFACES, help="only these interfaces")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the products; new each run")
    options = parser.parse_args()

    print(f"Against {options.against}, with seed {options.seed}.")
    with unpacked(options.against) as release:
        scaled = scaled_parts(release, options.through or list(sync.INTERFACES))
        others = other_parts(release, options.seed)
        known = [*scaled, *others]
        if unknown := set(options.parts) - set(known):
            parser.error(f"no part is named {', '.join(unknown)}; they are {', '.join(known)}")
        for name in options.parts or [name for name in known if name not in ONLY_ON_REQUEST]:
            if name in others:
                others[name]()
                continue
            for size, milliseconds in product(options.items, options.latency):
                scaled[name](Scale(size, options.seed, milliseconds / 1000))


if __name__ == "__main__":
    main()
