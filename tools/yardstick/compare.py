#!/usr/bin/env python3
"""Compares an OpenCL driver with its peers. Ratios above 1 mean that the subject is faster."""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import os
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
PR_SET_CHILD_SUBREAPER = 36
PROBES = ("api", "commands")
TITLES = {
    "kernel": "kernel time (ms)",
    "cold": "cold build and first launch (ms)",
    "warm": "warm build and first launch (ms)",
    "memory": "peak memory of a cold build and first launch (MiB)",
    "api": "host API time (us)",
    "commands": "time of further commands (us)",
}


@dataclass(frozen=True)
class Driver:
    name: str
    icd_directory: str
    device: str


@dataclass
class Cell:
    """What all rounds found for one driver on one workload. One failure spoils the cell."""

    samples: list[float] = field(default_factory=list)
    failure: str | None = None

    @property
    def time(self) -> float | None:
        return statistics.median(self.samples) if self.samples and not self.failure else None


Row = dict[Driver, Cell]


class RunFailed(Exception):
    """The runner crashed, hung, or gave a verdict other than success."""


def invoke(options: argparse.Namespace, driver: Driver, arguments: list[str]) -> list[list[str]]:
    """Runs the runner in a new process and returns the fields of its result lines."""
    try:
        process = subprocess.run(
            [str(options.runner), *arguments, "--device", driver.device, "--only", options.only],
            env={**os.environ, "OCL_ICD_VENDORS": driver.icd_directory},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=options.timeout,
        )
    except subprocess.TimeoutExpired:
        raise RunFailed(f"no result after {options.timeout} s") from None
    lines = [line.split("\t") for line in process.stdout.splitlines() if "\t" in line and line[0] != "#"]
    reported_failure = process.returncode == 1 and any(line[-1].startswith("FAIL") for line in lines)
    if process.returncode != 0 and not reported_failure:
        raise RunFailed(f"exit status {process.returncode} {process.stderr.strip()[-200:]}".strip())
    return lines


def megabytes_of_orphans() -> float:
    """Waits for the processes that a driver left behind, and adds up their peaks."""
    kilobytes = 0
    with contextlib.suppress(ChildProcessError):
        while True:
            kilobytes += os.wait4(-1, 0)[2].ru_maxrss
    return kilobytes / 1024


def figure_of(metric: str, line: list[str]) -> float:
    if metric in PROBES:
        return float(line[1])
    build, first_launch, kernel, megabytes = map(float, line[1:5])
    if metric == "memory":
        return megabytes + megabytes_of_orphans()
    return kernel if metric == "kernel" else build + first_launch


def schedule(options: argparse.Namespace) -> list[Driver]:
    """Every driver once per round, with a different one going first each time."""
    drivers: list[Driver] = options.drivers
    return [drivers[(turn + i) % len(drivers)] for turn in range(options.rounds) for i in range(len(drivers))]


def measure(options: argparse.Namespace, name: str, arguments: list[str]) -> dict[str, Row]:
    """Takes one command through all rounds. It gives a row for each line that it prints."""
    table: dict[str, Row] = {}
    crashes: dict[Driver, str] = {}
    for driver in schedule(options):
        if driver in crashes:
            continue
        try:
            lines = invoke(options, driver, arguments)
        except RunFailed as error:
            crashes[driver] = str(error)
            continue
        for line in lines:
            cell = table.setdefault(line[0], {each: Cell() for each in options.drivers})[driver]
            if line[-1] == "ok":
                cell.samples.append(figure_of(options.metric, line))
            else:
                cell.failure = line[-1]
    if crashes and not table:
        table[name] = {each: Cell() for each in options.drivers}
    for driver, reason in crashes.items():
        for row in table.values():
            row[driver].failure = reason
    return table


def measure_file(options: argparse.Namespace, file: Path) -> dict[str, Row]:
    run = ["run", "--scale", options.scale, "--seed", str(options.seed), str(file)]
    with tempfile.TemporaryDirectory(prefix="yardstick-") as reference:
        try:
            invoke(options, options.drivers[1], [*run, "--save", reference, "--time", "0"])
        except RunFailed as error:
            return {file.stem: {driver: Cell(failure=f"no reference: {error}") for driver in options.drivers}}

        run += ["--check", reference, "--time", str(options.time if options.metric == "kernel" else 0)]
        if options.metric in ("cold", "memory"):
            run.append("--nonce")
        for driver in options.drivers if options.metric == "warm" else []:
            with contextlib.suppress(RunFailed):
                invoke(options, driver, run)
        megabytes_of_orphans()
        return measure(options, file.stem, run)


def measure_all(options: argparse.Namespace) -> dict[str, Row]:
    if options.metric in PROBES:
        return measure(options, "startup", [options.metric, "--time", str(options.time)])
    table: dict[str, Row] = {}
    for number, file in enumerate(options.files, 1):
        print(f"[{number}/{len(options.files)}] {file.stem}", file=sys.stderr)
        table |= measure_file(options, file)
    return table


def ratio(row: Row, subject: Driver, peers: list[Driver]) -> float | None:
    """The best time among `peers` over the subject's, if both sides have one."""
    own = row[subject].time
    theirs = [time for peer in peers if (time := row[peer].time) is not None]
    return min(theirs) / own if own and theirs else None


def mean_ratio(table: dict[str, Row], subject: Driver, peers: list[Driver]) -> tuple[float | None, int]:
    """The geometric mean of the rows' ratios, and how many rows have one."""
    ratios = [value for row in table.values() if (value := ratio(row, subject, peers))]
    return (statistics.geometric_mean(ratios) if ratios else None), len(ratios)


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def report(options: argparse.Namespace, table: dict[str, Row]) -> bool:
    """Prints the table and the headline; returns whether the subject passed."""
    subject, *peers = options.drivers
    title = TITLES[options.metric]
    print(title if options.metric in PROBES else f"{title}, scale {options.scale}, seed {options.seed}")

    lines = [["", *(driver.name for driver in options.drivers), "best/subject"]]
    for name, row in table.items():
        lines.append([name, *(figure(cell.time) for cell in row.values()), figure(ratio(row, subject, peers))])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for label, *values in lines:
        print(
            label.ljust(widths[0]), *(value.rjust(width + 2) for value, width in zip(values, widths[1:], strict=True))
        )

    for name, row in table.items():
        for driver, cell in row.items():
            if cell.failure:
                print(f"{name} on {driver.name}: {cell.failure}")
    for peer in peers:
        mean, count = mean_ratio(table, subject, [peer])
        print(f"geomean {peer.name}/{subject.name}: {figure(mean)} ({count} of {len(table)})")

    mean, count = mean_ratio(table, subject, peers)
    if mean is None or count < len(table):
        print(f"FAIL: {len(table) - count} of {len(table)} without a verified ratio for {subject.name}")
        return False
    if mean < options.min_ratio:
        print(f"FAIL: below the minimum ratio of {options.min_ratio}")
    print(f"{options.metric} geomean best-peer/{subject.name}: {figure(mean)}")
    return bool(mean >= options.min_ratio)


def parse_driver(text: str) -> Driver:
    name, _, location = text.partition("=")
    directory, _, device = location.partition(":")
    if not name or not directory or not Path(directory).is_dir():
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=ICD_DIR[:DEVICE] with an existing directory")
    return Driver(name, str(Path(directory).resolve()), device)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "drivers",
        nargs="+",
        type=parse_driver,
        metavar="NAME=ICD_DIR[:DEVICE]",
        help="the subject, then its peers; the first peer is the reference for results",
    )
    add("--metric", choices=TITLES, default="kernel")
    add(
        "--workloads",
        action="append",
        type=Path,
        metavar="PATH",
        help="a .cl file or a directory of them; may be repeated (default: kernels/)",
    )
    add("--only", default="", metavar="TEXT", help="take only the rows whose names contain this")
    add("--scale", choices=["tiny", "small", "large", "huge"], help="default: large for kernel time, tiny for builds")
    add("--rounds", type=int, default=3)
    add("--time", type=int, default=400, metavar="MS", help="sampling time per measurement")
    add("--seed", type=int, default=random.randrange(10**6), help="default: a new one each time")
    add("--min-ratio", type=float, default=0.0, metavar="X", help="fail if the headline is below X")
    add("--timeout", type=int, default=300, metavar="SECONDS", help="limit for each process")
    add("--runner", type=Path, default=HERE.parent.parent / "build/bin/yardstick")
    options = parser.parse_intermixed_args()

    options.runner = options.runner.resolve()
    options.scale = options.scale or ("large" if options.metric == "kernel" else "tiny")
    options.files = [
        file
        for path in options.workloads or [HERE / "kernels"]
        for file in (sorted(path.glob("*.cl")) if path.is_dir() else [path])
    ]
    if not 2 <= len({driver.name for driver in options.drivers}) == len(options.drivers):
        parser.error("give a subject and at least one peer, with distinct names")
    if not 1 <= len({file.stem for file in options.files}) == len(options.files):
        parser.error("give at least one workload, with distinct names")
    if not options.runner.is_file():
        parser.error(f"{options.runner} has not been built")
    return options


def main() -> int:
    options = parse_options()
    if options.metric == "memory":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    return 0 if report(options, measure_all(options)) else 1


if __name__ == "__main__":
    sys.exit(main())
