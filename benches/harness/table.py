"""Prints the tables of a suite. A ratio above 1 means that the first column is faster."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .measure import Column, Run
from .programs import CORE, SCORED_SUITES

TOTALS = [
    "compiled",
    "deopts",
    "bailouts",
    "code_bytes",
    "compile_ms",
    "quick_compiled",
    "quick_code_bytes",
    "quick_compile_ms",
]


@dataclass
class Metric:
    # Follows a column's title in the heading.
    suffix: str
    read: Callable[[Run], float]
    higher_is_faster: bool = False

    def cells(self, figures: list[float | None]) -> list[str]:
        """The figures, and then the ratios of the first to the others."""
        ratios = [self.ratio(figures[0], other) for other in figures[1:]]
        return [number(value) for value in [*figures, *ratios]]

    def ratio(self, first: float | None, other: float | None) -> float | None:
        if not first or not other:
            return None
        return first / other if self.higher_is_faster else other / first


SCORES = [Metric("", lambda run: run.score, higher_is_faster=True)]
TIMES = [Metric("", lambda run: run.wall_ms), Metric(" cpu", lambda run: run.cpu_ms)]


class Table:
    """Prints each row as soon as it is measured."""

    def __init__(self, suite: str, columns: list[Column]) -> None:
        self.columns = columns
        self.metrics = SCORES if suite in SCORED_SUITES else TIMES
        self.rows: dict[str, list[Run | None]] = {}

        self.headings: list[str] = []
        for metric in self.metrics:
            titles = [column.title + metric.suffix for column in columns]
            self.headings += titles
            self.headings += [f"vs {title}" for title in titles[1:]]
        self.headings += [f"{column.title} MiB" for column in columns]

        unit = "score" if self.metrics is SCORES else "ms"
        print_row(f"{suite} ({unit})", self.headings, self.headings)

    def add(self, name: str, runs: list[Run | None]) -> None:
        self.rows[name] = runs
        cells = []
        for metric in self.metrics:
            cells += metric.cells([metric.read(run) if run else None for run in runs])
        cells += [run.peak_mib if run else "-" for run in runs]
        print_row(name, cells, self.headings)

    def finish(self) -> None:
        if set(CORE) <= set(self.rows):
            self.print_means("mean, core seven", CORE)
        if len(self.rows) > 1:
            self.print_means("geometric mean", list(self.rows))
        print()

        for index, column in enumerate(self.columns):
            if column.is_tiderace:
                print_totals(column, {name: runs[index] for name, runs in self.rows.items()})

    def print_means(self, title: str, names: list[str]) -> None:
        by_column = list(zip(*(self.rows[name] for name in names)))
        cells = []
        for metric in self.metrics:
            cells += metric.cells([mean(metric, runs) for runs in by_column])
        print_row(title, cells, self.headings)


def mean(metric: Metric, runs: Sequence[Run | None]) -> float | None:
    figures = [metric.read(run) if run else 0 for run in runs]
    return statistics.geometric_mean(figures) if all(figures) else None


def print_totals(column: Column, runs: dict[str, Run | None]) -> None:
    totals = {name: run.totals for name, run in runs.items() if run}
    keys = [key for key in TOTALS if any(key in row for row in totals.values())]
    if not keys:
        return

    print_row(column.title, keys, keys)
    for name, row in totals.items():
        print_row(name, [f"{row[key]:.0f}" for key in keys], keys)
    if len(totals) > 1:
        sums = [sum(row[key] for row in totals.values()) for key in keys]
        print_row("total", [f"{value:.0f}" for value in sums], keys)
    print()


def print_row(name: str, cells: list[str], headings: list[str]) -> None:
    padded = [cell.rjust(max(len(heading), 7) + 2) for cell, heading in zip(cells, headings)]
    print(f"{name:<26}" + "".join(padded), flush=True)


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
