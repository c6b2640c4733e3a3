"""Runs an outside suite's tests, each in a process of its own, keeps their results and prints the table."""

import argparse
import collections
import contextlib
import ctypes
import hashlib
import json
import os
import re
import select
import signal
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
DEVICES = ("cpu", "gpu")
PR_SET_CHILD_SUBREAPER = 36
FAILURES = ("fail", "crash", "timeout")


@dataclass(frozen=True)
class Test:
    suite: str
    name: str
    command: list[str]
    #: Turns the exit status and the output into "pass", "skip" or "fail".
    judge: Callable[[int, str], str]
    folder: Path | None = None
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{self.suite}/{self.name}"


@dataclass(frozen=True)
class Result:
    verdict: str
    seconds: float  #: Of processor time, which does not depend on what else the machine is doing.


class Record:
    """One device's results, kept as a line for each run so that an interrupted run loses nothing."""

    def __init__(self, folder: Path, fresh: bool) -> None:
        self.folder = folder
        self.file = folder / "results.jsonl"
        folder.mkdir(parents=True, exist_ok=True)
        if fresh or not self.file.exists():
            self.file.write_text("")
        rows = map(json.loads, self.file.read_text().splitlines())
        self.results = {key: Result(verdict, seconds) for key, verdict, seconds in rows}

    def add(self, test: Test, result: Result) -> None:
        self.results[test.key] = result
        with self.file.open("a") as file:
            print(json.dumps([test.key, result.verdict, round(result.seconds, 2)]), file=file)

    def log_of(self, test: Test) -> Path:
        return self.folder / (re.sub(r"[^\w.-]", "_", test.key) + ".log")


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def collect_orphans() -> None:
    """The driver's compiler processes end a moment after their application."""
    deadline = time.monotonic() + 2
    with contextlib.suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                time.sleep(0.002)


def execute(test: Test, log: Path, options: argparse.Namespace) -> Result:
    environment = os.environ | {
        "OCL_ICD_VENDORS": str(options.vendors.resolve()),
        "MOOREA_LOG": "1",
        "MOOREA_CACHE_DIR": str(options.results.resolve() / "cache"),
        **test.environment,
    }
    start = children_seconds()
    with log.open("w") as output:
        process = subprocess.Popen(
            test.command, cwd=test.folder, env=environment, stdout=output, stderr=output, process_group=0
        )
    ended = os.pidfd_open(process.pid)
    try:
        in_time = bool(select.select([ended], [], [], options.timeout)[0])
    finally:
        os.close(ended)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        collect_orphans()
    if not in_time:
        verdict = "timeout"
    elif process.returncode < 0:
        verdict = "crash"
    else:
        verdict = test.judge(process.returncode, log.read_text(errors="replace"))
    return Result(verdict, children_seconds() - start)


def run_suite(tests: list[Test], record: Record, options: argparse.Namespace) -> None:
    """Takes the tests in a fixed shuffled order, so that stopping anywhere leaves a fair sample."""
    spent = 0.0
    for test in sorted(tests, key=lambda test: hashlib.sha256(test.key.encode()).digest())[: options.sample]:
        result = record.results.get(test.key)
        wanted = result.verdict in FAILURES and options.retry if result else spent < options.budget
        if wanted:
            result = execute(test, record.log_of(test), options)
            record.add(test, result)
            if result.verdict in FAILURES:
                print(f"{result.verdict}: {test.key} ({record.log_of(test)})", file=sys.stderr, flush=True)
        spent += result.seconds if result else 0


def accepted_failures() -> set[str]:
    return set(tomllib.loads((HERE / "accepted.toml").read_text()))


def summarize(tests: list[Test], record: Record, accepted: set[str]) -> tuple[str, list[str]]:
    """Returns a suite's cell of the table, and its failures that are not accepted."""
    counts: collections.Counter[str] = collections.Counter()
    failures = []
    for test in tests:
        verdict = result.verdict if (result := record.results.get(test.key)) else "not run"
        if verdict == "fail" and accepted & {test.key, f"{record.folder.name}/{test.key}"}:
            verdict = "accepted"
        elif verdict in FAILURES:
            failures.append(f"{verdict} on {record.folder.name}: {test.key}")
        counts[verdict] += 1
    order = ("pass", "skip", "accepted", *FAILURES, "not run")
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in order if counts[verdict]), failures


def make_parser(description: str | None, name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--device", action="append", choices=DEVICES, help="may be repeated (default: both)")
    add("--gpu", default="gfx900", metavar="NAME", help="which one, as for MOOREA_DEVICES (default: gfx900)")
    add("--only", default="", metavar="REGEX", help="take only the tests whose SUITE/NAME matches")
    add("--sample", type=int, metavar="N", help="run at most N tests of each suite; 0 only prints the table")
    add("--budget", type=float, default=1200, metavar="SECONDS", help="start no more of a suite after this CPU time")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="limit for one test")
    add("--vendors", type=Path, default=BUILD / "vendors", metavar="FOLDER", help="holds the driver's .icd file")
    add("--results", type=Path, default=BUILD / name, metavar="FOLDER", help="a test with a result here is not rerun")
    add("--retry", action="store_true", help="rerun the tests that failed")
    add("--fresh", action="store_true", help="forget earlier results")
    return parser


def run(options: argparse.Namespace, tests_for: Callable[[str], list[Test]]) -> int:
    """Runs what the options ask for, prints the table and returns the exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the running test ends too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # So that the compiler processes' time counts.
    devices = options.device or list(DEVICES)
    accepted = accepted_failures()
    rows: dict[str, list[str]] = {}
    failures: list[str] = []
    for device in devices:
        record = Record(options.results / (options.gpu if device == "gpu" else device), options.fresh)
        suites: dict[str, list[Test]] = {}
        for test in tests_for(device):
            if re.search(options.only, test.key):
                suites.setdefault(test.suite, []).append(test)
        for suite, tests in suites.items():
            run_suite(tests, record, options)
            cell, failed = summarize(tests, record, accepted)
            rows.setdefault(suite, [suite, str(len(tests))]).append(cell)
            failures += failed
        if not any(result.verdict == "pass" for result in record.results.values()):
            failures.append(f"no test passed on {device}")

    for row in [["Suite", "Tests", *map(str.upper, devices)], ["---"] * (2 + len(devices)), *rows.values()]:
        print("|", " | ".join(row), "|")
    print("", *failures, sep="\n")
    return 1 if failures else 0
