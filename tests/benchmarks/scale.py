"""One history in two databases, one ten times as far along. They are measured in turn."""

from contextlib import ExitStack
from statistics import median, quantiles

from tests.benchmarks import growing, pages, traffic
from tests.benchmarks.lab import peak_megabytes, print_table

VISITS = 40


def run(lab, options):
    sizes = [options.events // 10, options.events]
    history = lab.folder / "history"
    if not history.exists():
        measured = 3 * (options.repeats + 1) * traffic.PART_EVENTS  # Enough for three runs.
        traffic.write_history(history, options.events + measured, sizes[0])
    with ExitStack() as stack:
        sites = [stack.enter_context(lab.installation(f"scale_{size}")) for size in sizes]

        def on_each(function, *arguments):
            return [site.call(function, *arguments) for site in sites]

        for site, size in zip(sites, sizes, strict=True):
            site.call(growing.grow_to, history, size)
        stored = on_each(growing.stored_bytes)
        # The first of each fills the caches, and is left out.
        parts = [on_each(growing.add_part, history) for _ in range(options.repeats + 1)][1:]
        visits = [on_each(pages.visit) for _ in range(VISITS + 5)][5:]
        peaks = on_each(peak_megabytes)

    costs = {
        "Recording an event, µs": [median(part[n][0] for part in parts) for n in (0, 1)],
        "Auditing an event, µs": [median(part[n][1] for part in parts) for n in (0, 1)],
        "Peak memory, MB": peaks,
        **{f"Bytes an event: {app}": [each[app] for each in stored] for app in stored[0]},
    }
    at = [f"At {size:,}" for size in sizes]
    print_table(["", *at, "Ratio"], [_cost(name, *figures) for name, figures in costs.items()])
    print_table(
        ["Median and 95th percentile, ms", *at, "Ratio", "Queries"],
        [_page(name, visits) for name in visits[0][0]],
    )


def _cost(name, small, large):
    return [name, f"{small:.0f}", f"{large:.0f}", f"{large / small:.2f}×"]


def _page(name, visits):
    small, large = ([1000 * visit[n][name][0] for visit in visits] for n in (0, 1))
    shown = [f"{median(ms):.0f}, {quantiles(ms, n=20)[-1]:.0f}" for ms in (small, large)]
    queries = max(visit[1][name][1] for visit in visits)
    return [name, *shown, f"{median(large) / median(small):.2f}×", queries]
