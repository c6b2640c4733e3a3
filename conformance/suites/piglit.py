#!/usr/bin/env python3
"""Runs the `cl` profile of Debian's piglit package."""

import functools
import re
import shutil
import subprocess
import sys
from pathlib import Path

import runner


def judge(status: int, output: str) -> str:
    results: list[str] = re.findall(r'^PIGLIT: \{"result": "(\w+)"', output, re.MULTILINE)
    failed_part = re.search(r'^PIGLIT: \{"subtest": .* "fail"\}', output, re.MULTILINE)
    return results[-1] if status == 0 and results[-1:] in (["pass"], ["skip"]) and not failed_part else "fail"


def tests_for(piglit: Path, listing: list[str], gpu: str, device: str) -> list[runner.Test]:
    tests = []
    for line in listing:
        path, command = line.split("\t")
        group = re.match(r"(?:program@)?(api|custom|build|execute)@(.*)", path)
        suite, name = group.groups() if group else ("other", path)
        # Commands are relative to the folder of piglit's own script.
        environment = {"MOOREA_DEVICES": gpu if device == "gpu" else device}
        tests.append(runner.Test(suite, name, command.split(), judge, piglit.parent, environment))
    return tests


def main() -> int:
    parser = runner.make_parser(__doc__, "piglit")
    options = parser.parse_args()
    piglit = shutil.which("piglit") or parser.error("piglit is not installed: tools/install-dependencies piglit")
    command = [piglit, "print-cmd", "--format", "{name}\t{command}", "cl"]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return runner.run(options, functools.partial(tests_for, Path(piglit).resolve(), sorted(listing), options.gpu))


if __name__ == "__main__":
    sys.exit(main())
