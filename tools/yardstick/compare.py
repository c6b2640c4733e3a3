#!/usr/bin/env python3
"""Compares an OpenCL driver with its peers. Ratios above 1 mean that the subject is faster."""

from __future__ import annotations

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
TITLES = {
    "kernel": "kernel time (ms)",
    "cold": "cold build and first launch (ms)",
    "warm": "warm build and first launch (ms)",
    "api": "host API time (us)",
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
            [str(options.runner), *arguments, "--device", driver.device],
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
    if not lines or (process.returncode != 0 and not reported_failure):
        raise RunFailed(f"exit status {process.returncode} {process.stderr.strip()[-200:]}".strip())
    return lines


def run_workload(options: argparse.Namespace, driver: Driver, file: Path, flags: list[str]) -> float:
    """Returns the workload's time under the chosen metric."""
    arguments = ["run", "--scale", options.scale, "--seed", str(options.seed), *flags, str(file)]
    _, build, first_launch, kernel, verdict = invoke(options, driver, arguments)[0]
    if verdict not in ("ok", "saved"):
        raise RunFailed(verdict)
    return float(kernel) if options.metric == "kernel" else float(build) + float(first_launch)


def schedule(options: argparse.Namespace) -> list[Driver]:
    """Every driver once per round, with a different one going first each time."""
    drivers: list[Driver] = options.drivers
    return [drivers[(turn + i) % len(drivers)] for turn in range(options.rounds) for i in range(len(drivers))]


def measure_workload(options: argparse.Namespace, file: Path) -> Row:
    row = {driver: Cell() for driver in options.drivers}
    with tempfile.TemporaryDirectory(prefix="yardstick-") as reference:
        try:
            run_workload(options, options.drivers[1], file, ["--save", reference, "--time", "0"])
        except RunFailed as error:
            return {driver: Cell(failure=f"no reference: {error}") for driver in row}

        flags = ["--check", reference, "--time", str(options.time if options.metric == "kernel" else 0)]
        if options.metric == "cold":
            flags.append("--nonce")
        priming = options.drivers if options.metric == "warm" else []
        for turn, driver in enumerate(priming + schedule(options)):
            if row[driver].failure:
                continue
            try:
                time = run_workload(options, driver, file, flags)
                if turn >= len(priming):
                    row[driver].samples.append(time)
            except RunFailed as error:
                row[driver].failure = str(error)
    return row


def measure_workloads(options: argparse.Namespace) -> dict[str, Row]:
    table = {}
    for number, file in enumerate(options.files, 1):
        print(f"[{number}/{len(options.files)}] {file.stem}", file=sys.stderr)
        table[file.stem] = measure_workload(options, file)
    return table


def measure_api(options: argparse.Namespace) -> dict[str, Row]:
    table: dict[str, Row] = {}
    crashes: dict[Driver, str] = {}
    for driver in schedule(options):
        if driver in crashes:
            continue
        try:
            lines = invoke(options, driver, ["api", "--time", str(options.time)])
        except RunFailed as error:
            crashes[driver] = str(error)
            continue
        for probe, microseconds, _, verdict in lines:
            cell = table.setdefault(probe, {each: Cell() for each in options.drivers})[driver]
            if verdict == "ok":
                cell.samples.append(float(microseconds))
            else:
                cell.failure = verdict
    for driver, reason in crashes.items():
        table.setdefault("startup", {each: Cell() for each in options.drivers})
        for row in table.values():
            row[driver].failure = reason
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
    print(title if options.metric == "api" else f"{title}, scale {options.scale}, seed {options.seed}")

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
    table = measure_api(options) if options.metric == "api" else measure_workloads(options)
    return 0 if report(options, table) else 1


if __name__ == "__main__":
    sys.exit(main())
