#!/usr/bin/python3
"""Times real applications on several drivers. Every figure is a rate, so ratios above 1 favour the first driver.

The drivers take turns, and the table shows the median of the rounds. An untimed round comes first, so that no driver
pays for compiling.
Needs Debian's clpeak, hashcat, ffmpeg, libclblast1 and python3-pyopencl.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Rates = dict[str, float]
Run = Callable[[list[str]], str]

SGEMM = """
import ctypes as c, statistics, time, numpy, pyopencl, pyopencl.array
context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
library = c.CDLL("libclblast.so.1")
for n in 256, 1024:
    host = numpy.random.default_rng(1).random((n, n), numpy.float32)
    a, b, out = (pyopencl.array.to_device(queue, host) for _ in range(3))
    def matrix(m): return c.c_void_p(m.data.int_ptr), c.c_size_t(0), c.c_size_t(n)
    times, start = [], time.perf_counter()
    while len(times) < 5 or time.perf_counter() < start + 4:
        before = time.perf_counter()
        assert 0 == library.CLBlastSgemm(101, 111, 111, *[c.c_size_t(n)] * 3, c.c_float(1), *matrix(a), *matrix(b),
                                         c.c_float(0), *matrix(out), c.byref(c.c_void_p(queue.int_ptr)), None)
        queue.finish()
        times.append(time.perf_counter() - before)
    assert numpy.allclose(out.get(), host @ host, rtol=1e-3)
    print(n, 2e-9 * n**3 / statistics.median(times))
"""

SMOOTHING = ":".join(["1 2 1 2 4 2 1 2 1"] * 4 + ["1/16"] * 3)
FILTERS = [
    "transpose_opencl=clock",
    "avgblur_opencl=3",
    f"convolution_opencl={SMOOTHING}",
    "dilation_opencl",
    "unsharp_opencl",
]


def clpeak(run: Run, *tests: str) -> Rates:
    rates = {}
    unit = ""
    for line in run(["clpeak", "-p", "0", "-d", "0", *tests]).splitlines():
        if heading := re.search(r"\((G\w+)\)", line):
            unit = heading[1]
        elif unit and (figure := re.fullmatch(r"\s*(\w+)\s*: ([\d.]+)", line)):
            rates[f"clpeak {figure[1]} ({unit})"] = float(figure[2])
    return rates


def bandwidth(run: Run) -> Rates:
    return clpeak(run, "--global-bandwidth")


def arithmetic(run: Run) -> Rates:
    return clpeak(run, "--compute-sp", "--compute-dp", "--compute-integer")


def hashcat(run: Run) -> Rates:
    output = run(
        ["hashcat", "--backend-ignore-cuda", "--hwmon-disable", "-D", "1", "-b", "-m", "0", "--machine-readable"]
    )
    return {"hashcat MD5 (MH/s)": float(re.findall(r"^\d+:0:.*:(\d+)$", output, re.MULTILINE)[0]) / 1e6}


def clblast(run: Run) -> Rates:
    lines = run([sys.executable, "-c", SGEMM]).splitlines()
    return {f"CLBlast SGEMM {size} (GFLOPS)": float(rate) for size, rate in map(str.split, lines)}


def ffmpeg(run: Run) -> Rates:
    frames = 60
    rates = {}
    for name in FILTERS:
        output = run(
            [
                "ffmpeg",
                "-nostdin",
                "-benchmark",
                "-init_hw_device",
                "opencl=cl:0.0",
                "-filter_hw_device",
                "cl",
                "-f",
                "lavfi",
                "-i",
                "testsrc=s=1280x720",
                "-frames:v",
                str(frames),
                "-vf",
                f"format=yuv420p,loop=-1:1,hwupload,{name},hwdownload,format=yuv420p",
                "-f",
                "null",
                "-",
            ]
        )
        rates[f"ffmpeg {name.partition('_')[0]} (frames/s)"] = frames / float(re.findall(r"rtime=([\d.]+)s", output)[0])
    return rates


APPLICATIONS = {each.__name__: each for each in (bandwidth, arithmetic, hashcat, clblast, ffmpeg)}


def measure(driver: str, applications: list[str], home: Path) -> Rates:
    name, _, location = driver.partition("=")
    vendors, _, preload = location.partition(":")
    (home / name).mkdir(parents=True, exist_ok=True)
    # hashcat ignores HOME, and would reuse binaries from an older build of the driver.
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"], str(home / name))
    environment = {**os.environ, **folders, "OCL_ICD_VENDORS": vendors, "LD_PRELOAD": preload}

    def run(command: list[str]) -> str:
        return subprocess.check_output(command, env=environment, stderr=subprocess.STDOUT, text=True)

    rates: Rates = {}
    for application in applications:
        try:
            rates |= APPLICATIONS[application](run)
        except subprocess.CalledProcessError as error:
            print(f"{application} failed on {name}: {error.output[-300:]}", file=sys.stderr)
    return rates


def summary(rounds: tuple[Rates, ...], best: bool) -> Rates:
    rows = {row: None for rates in rounds for row in rates}
    samples = {row: [rates[row] for rates in rounds if row in rates] for row in rows}
    return {row: max(each) if best else statistics.median(each) for row, each in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("drivers", nargs="+", metavar="NAME=ICD_DIR[:PRELOAD]", help="the subject, then its peers")
    parser.add_argument("--only", action="append", choices=APPLICATIONS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--best", action="store_true", help="show the best round, where the machine's speed varies")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        _, *rounds = (
            [measure(driver, options.only or list(APPLICATIONS), Path(home)) for driver in options.drivers]
            for _ in range(1 + options.rounds)
        )
    subject, *peers = (summary(own, options.best) for own in zip(*rounds, strict=True))

    print(f"{'':32}", *(f"{driver.partition('=')[0]:>10}" for driver in options.drivers), f"{'ratio':>8}")
    for row, own in subject.items():
        theirs = [peer.get(row, 0.0) for peer in peers]
        ratio = f"{own / max(theirs):8.2f}" if any(theirs) else ""
        print(f"{row:32}", *(f"{rate:10.1f}" for rate in [own, *theirs]), ratio)


if __name__ == "__main__":
    main()
