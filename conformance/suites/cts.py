#!/usr/bin/env python3
"""Runs the Khronos OpenCL CTS, given the folder in which it was built."""

import functools
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import runner

INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]
TYPES = [*INTEGERS, "float", "double"]
ROUNDINGS = ["", "_rte", "_rtp", "_rtn", "_rtz"]
CONVERSIONS = [
    f"{to}{saturation}{rounding}_{source}"
    for to in TYPES
    for saturation in (["", "_sat"] if to in INTEGERS else [""])
    for rounding in ROUNDINGS
    for source in TYPES
]
CHANNEL_TYPES = [
    *(f"CL_{kind}_INT{bits}" for kind in ("UNORM", "SNORM") for bits in (8, 16)),
    *(f"CL_{kind}_INT{bits}" for kind in ("SIGNED", "UNSIGNED") for bits in (8, 16, 32)),
    "CL_HALF_FLOAT",
    "CL_FLOAT",
]


@dataclass(frozen=True)
class Suite:
    program: str
    options: str = ""
    leave_out: str = "^$"  #: The long forms of tests that have a quick one.


SUITES = {
    "computeinfo": Suite("computeinfo/test_computeinfo"),
    "api": Suite("api/test_api"),
    "basic": Suite("basic/test_basic"),
    "buffers": Suite("buffers/test_buffers"),
    "compiler": Suite("compiler/test_compiler"),
    "events": Suite("events/test_events"),
    "profiling": Suite("profiling/test_profiling"),
    "printf": Suite("printf/test_printf"),
    "atomics": Suite("atomics/test_atomics"),
    "vectors": Suite("vectors/test_vectors"),
    "relationals": Suite("relationals/test_relationals"),
    "commonfns": Suite("commonfns/test_commonfns"),
    "geometrics": Suite("geometrics/test_geometrics"),
    "select": Suite("select/test_select"),
    "contractions": Suite("contractions/test_contractions"),
    "mem_host_flags": Suite("mem_host_flags/test_mem_host_flags"),
    "multiple_device_context": Suite("multiple_device_context/test_multiples"),
    "images_info": Suite("images/clGetInfo/test_cl_get_info"),
    "images_methods": Suite("images/kernel_image_methods/test_kernel_image_methods"),
    "images_copy": Suite("images/clCopyImage/test_cl_copy_images"),
    "images_fill": Suite("images/clFillImage/test_cl_fill_images"),
    "images_read_write": Suite("images/clReadWriteImage/test_cl_read_write_images"),
    "images_samplerless": Suite("images/samplerlessReads/test_samplerless_reads"),
    "images_kernel": Suite("images/kernel_read_write/test_image_streams"),
    "svm": Suite("SVM/test_svm"),
    "device_partition": Suite("device_partition/test_device_partition"),
    "device_timer": Suite("device_timer/test_device_timer"),
    # This program drops its first argument.
    "non_uniform_work_group": Suite("non_uniform_work_group/test_non_uniform_work_group", "-"),
    "command_buffer": Suite("extensions/cl_khr_command_buffer/test_cl_khr_command_buffer"),
    "cxx_for_opencl": Suite("extensions/cl_ext_cxx_for_opencl/test_cl_ext_cxx_for_opencl"),
    "spirv_new": Suite("spirv_new/test_spirv_new", "--spirv-binaries-path spirv_bin"),
    "subgroups": Suite("subgroups/test_subgroups"),
    "workgroups": Suite("workgroups/test_workgroups"),
    "c11_atomics": Suite("c11_atomics/test_c11_atomics"),
    "generic_address_space": Suite("generic_address_space/test_generic_address_space"),
    "thread_dimensions": Suite("thread_dimensions/test_thread_dimensions", leave_out="^full_"),
    "integer_ops": Suite("integer_ops/test_integer_ops", "-w", "^u?(char|short|int|long)_"),
    "half": Suite("half/test_half", "-w"),
    "conversions": Suite("conversions/test_conversions", "-w"),
    "math_brute_force": Suite("math_brute_force/test_bruteforce", "-w"),
}


@functools.cache
def selections(suite: str, program: Path) -> list[str]:
    """The arguments that pick each test. Those that would take many minutes are cut into parts."""
    if suite == "conversions":
        return CONVERSIONS
    command = [str(program), *SUITES[suite].options.split(), "--list"]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    names = [name for name in listing.split() if not re.search(SUITES[suite].leave_out, name)]
    if suite != "images_kernel":
        return names
    shapes = [name for name in names if re.match(r"\dD", name)]
    return [f"{shape} {kind}" for shape in shapes for kind in CHANNEL_TYPES] + sorted(set(names) - set(shapes))


def judge(status: int, output: str) -> str:
    if status != 0:
        return "fail"
    return "pass" if re.search(r"^\S+ passed$", output, re.MULTILINE) else "skip"


def tests_for(folder: Path, gpu: str, device: str) -> list[runner.Test]:
    environment = {"CL_DEVICE_TYPE": device, "MOOREA_DEVICES": f"cpu,{gpu}"}
    return [
        runner.Test(
            name, test, [str(program), *suite.options.split(), *test.split()], judge, program.parent, environment
        )
        for name, suite in SUITES.items()
        for program in [folder / suite.program]
        for test in selections(name, program)
    ]


def main() -> int:
    parser = runner.make_parser(__doc__, "cts")
    parser.add_argument("folder", type=Path, help="the CTS's build folder, which holds test_conformance/")
    options = parser.parse_args()
    folder = options.folder.resolve() / "test_conformance"
    for suite in SUITES.values():
        if not (folder / suite.program).is_file():
            parser.error(f"{folder / suite.program} has not been built")
    return runner.run(options, functools.partial(tests_for, folder, options.gpu))


if __name__ == "__main__":
    sys.exit(main())
