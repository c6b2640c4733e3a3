#!/usr/bin/python3
"""Writes coefficients.h: the approximations and split constants behind the math builtins. Needs mpmath.

Each approximation minimises the largest weighted error over a grid, by Lawson's reweighted least squares.
"""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, getcontext
from operator import mul
from pathlib import Path
from typing import Any

import mpmath as mp  # type: ignore[import]

mp.mp.dps = 80
getcontext().prec = 160

Function = Callable[[Any], Any]
NODES = 240
ROUNDS = 40
LOG2E = 1 / mp.ln2
GAMMA_SHIFT = 4


@dataclass
class Fit:
    name: str
    meaning: str
    target: Function
    interval: tuple[float, float]
    terms: tuple[int, int]  # For float and for double. 0: not used.
    weight: Function | None = None  # Turns an error in the target into the builtin's relative error.
    denominator: tuple[int, int] = (0, 0)
    spread: Function = mp.mpf  # Maps the interval to the argument.


def odd_tail(name: str, f: Function, limit: float, terms: tuple[int, int], suffix: str = "") -> Fit:
    """f(r) = r + r^3 P(r^2)."""
    return Fit(
        f"k{name.title()}{suffix}",
        f"({name}(r) - r) / r^3, in r^2",
        lambda z: (f(mp.sqrt(z)) - mp.sqrt(z)) / z**1.5,
        (0, limit**2),
        terms,
        lambda z: z**1.5 / f(mp.sqrt(z)),
    )


def exponential(name: str, base: Any, terms: tuple[int, int], suffix: str = "") -> Fit:
    half = 0.501 * float(mp.log(2, base)) / (16 if suffix.endswith("Short") else 1)
    meaning = f"({name}(r) - 1) / r"
    array_name = f"k{name.title()}{suffix}"
    return Fit(array_name, meaning, lambda r: (base**r - 1) / r, (-half, half), terms, lambda r: r / base**r)


def over_root(f: Function) -> Function:
    return lambda z: f(mp.sqrt(z)) / mp.sqrt(z)


def gamma_ratio(a: Any) -> Any:
    return mp.exp(mp.loggamma(a + 1) + a - (a + 0.5) * mp.log(a + GAMMA_SHIFT))


def log_tail(r: Any) -> Any:
    return (mp.log1p(r) - r + r * r / 2) / r**3


def short_reciprocal(part: int) -> Any:
    """Near 1 / m, for the m in a sixteenth of the doubles from sqrt(1/2) to sqrt(2). Few bits make m c - 1 exact."""
    middle = mp.sqrt(2) + (part + 0.5) / 16
    middle, steps = (middle / 2, 16) if middle < 2 else (middle - 1, 32)
    return mp.nint(steps / middle) / steps


atanh_ratio = over_root(mp.atanh)
FITS = [
    exponential("exp", mp.e, (5, 11)),
    exponential("exp2", mp.mpf(2), (5, 11)),
    exponential("exp2", mp.mpf(2), (6, 0), "Fine"),
    exponential("exp10", mp.mpf(10), (6, 11)),
    exponential("exp", mp.e, (0, 6), "Short"),
    exponential("exp2", mp.mpf(2), (0, 6), "Short"),
    exponential("exp10", mp.mpf(10), (0, 6), "Short"),
    Fit("kExpm1", "(expm1(r) - r) / r^2", lambda r: (mp.expm1(r) - r) / r**2, (-0.347, 0.347), (5, 10), lambda r: r),
    odd_tail("sinh", mp.sinh, 0.347, (2, 5)),
    Fit("kCosh", "(cosh(r) - 1) / r^2, in r^2", lambda z: (mp.cosh(z**0.5) - 1) / z, (0, 0.121), (3, 5), lambda z: z),
    Fit("kLog", "(log1p(f) - f) / f^2", lambda f: (mp.log1p(f) - f) / f**2, (-0.293, 0.4143), (8, 0), lambda f: f),
    Fit("kLog", "2 (atanh(s) - s) / s^3, in s^2", lambda z: 2 * (atanh_ratio(z) - 1) / z, (0, 0.0295), (0, 7), mp.mpf),
    Fit(
        "kLog2Pair",
        "2 log2(e) (atanh(s) - s) / s^3, in s^2",
        lambda z: 2 * LOG2E * (atanh_ratio(z) - 1) / z,
        (0, 0.0295),
        (3, 0),
        lambda z: z / 3,
    ),
    Fit(
        "kLog2Pair",
        "2 log2(e) (atanh(s) - s - s^3 / 3) / s^5, in s^2",
        lambda z: 2 * LOG2E * (atanh_ratio(z) - 1 - z / 3) / z**2,
        (0, 0.0295),
        (0, 7),
        lambda z: z * z / 3,
    ),
    Fit("kLogShort", "(log(1 + r) - r + r^2 / 2) / r^3", log_tail, (-0.044, 0.0441), (0, 9), lambda r: r * r),
    # Raised by half an ulp at its peak, so that float arithmetic reaches 1 there.
    odd_tail("sin", lambda r: mp.sin(r) * (1 + 2**-25 * (2 * r / mp.pi) ** 4), 1.62, (4, 0)),
    odd_tail("sin", mp.sin, 1.62, (0, 8)),
    Fit("kCos", "(cos(r) - 1) / r^2, in r^2", lambda z: (mp.cos(z**0.5) - 1) / z, (0, 0.69), (4, 7), lambda z: z),
    odd_tail("tan", mp.tan, 0.83, (7, 15)),
    Fit("kSinPi", "sinpi(r) / r, in r^2", over_root(mp.sinpi), (0, 0.25), (5, 9)),
    odd_tail("atan", mp.atan, 0.501, (5, 12)),
    odd_tail("atan", mp.atan, 0.1251, (0, 6), "Short"),
    odd_tail("atanh", mp.atanh, 0.21, (3, 7)),
    odd_tail("asin", mp.asin, 0.5, (5, 12)),
    Fit("kErf", "erf(a) / a, in a^2", over_root(mp.erf), (0, 15.4), (6, 0), denominator=(6, 0)),
    Fit(
        "kErf",
        "-log(erfc(a)) / a",
        lambda a: -mp.log(mp.erfc(a)) / a,
        (0, 5.95),
        (0, 9),
        lambda a: a * mp.erfc(a) / mp.erf(a),
        (0, 8),
    ),
    Fit("kErfc", "erfc(a) exp(a^2)", lambda a: mp.erfc(a) * mp.exp(a * a), (0, 2.42), (5, 0), None, (6, 0), mp.expm1),
    Fit("kErfc", "erfc(a) exp(a^2)", lambda a: mp.erfc(a) * mp.exp(a * a), (0, 3.35), (0, 10), None, (0, 11), mp.expm1),
    Fit(
        "kGamma", "a! exp(a) / (a + GAMMA_SHIFT)^(a + 1/2)", gamma_ratio, (0, 1.5707963), (6, 10), None, (6, 10), mp.tan
    ),
    Fit(
        "kLgamma",
        "lgamma(a) / ((a - 1) (a - 2))",
        lambda a: mp.loggamma(a) / ((a - 1) * (a - 2)),
        (0.5, 4),
        (5, 9),
        denominator=(5, 10),
    ),
]

# Name, value, and the bits in each piece for float and for double. Short pieces multiply exactly by an integer.
SPLITS = [
    ("kLn2", mp.ln2, (15, 24), (40, 53)),
    ("kLog10Of2", mp.log10(2), (15, 24), (40, 53)),
    ("kLog2E", LOG2E, (24, 24), (53, 53)),
    ("kTwoThirdsLog2E", 2 * LOG2E / 3, (), (53, 53)),
    ("kTwoPi", 2 * mp.pi, (24, 24), (53, 53)),
    ("kPi", mp.pi, (24, 24, 24), (53, 53, 53)),
    ("kPiInShortPieces", mp.pi, (32, 53), (32, 32, 32, 53)),
]


RECIPROCALS = [short_reciprocal(part) for part in range(16)]
LOGARITHMS = [-mp.log(reciprocal, 2) for reciprocal in RECIPROCALS]
# Short enough to be added to an exponent exactly.
SHORT_LOGARITHMS = [mp.ldexp(mp.nint(mp.ldexp(logarithm, 40)), -40) for logarithm in LOGARITHMS]

# For double only.
TABLES = {
    "kReciprocals": RECIPROCALS,
    "kLog2OfParts": SHORT_LOGARITHMS,
    "kLog2OfPartsRest": list(map(mp.fsub, LOGARITHMS, SHORT_LOGARITHMS)),
    "kExp2OfSixteenths": [2 ** (mp.mpf(i) / 16) for i in range(16)],
    "kTabledAngles": [mp.atan((1 + i % 4 / 4) * 2 ** (i // 4) - 1) for i in range(16)],
}


def rounded(value: Any, bits: int) -> float:
    exact = mp.mpf(str(value))
    with mp.workprec(bits):
        return float(+exact)


def dot(a: list[Decimal], b: list[Decimal]) -> Decimal:
    return sum(map(mul, a, b), Decimal(0))


def least_squares(columns: list[list[Decimal]], right: list[Decimal], weights: list[Decimal]) -> list[Decimal]:
    weighted = [list(map(mul, column, weights)) for column in columns]
    rows = [[dot(w, column) for column in [*columns, right]] for w in weighted]
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [
            pivot if j == i else [v - row[i] * p for v, p in zip(row, pivot, strict=True)] for j, row in enumerate(rows)
        ]
    return [row[-1] for row in rows]


def solve(fit: Fit, terms: int, denominator: int, bits: int) -> tuple[list[float], list[float], float]:
    """The numerator, the denominator and the error. P / Q = f is linear as P - f (Q - 1) = f."""
    low, high = fit.interval
    grid = [fit.spread(low + (high - low) * mp.sinpi(mp.mpf(i + 0.5) / NODES / 2) ** 2) for i in range(NODES)]
    xs = [Decimal(str(x)) for x in grid]
    fs = [Decimal(str(fit.target(x))) for x in grid]
    ws = [Decimal(str(fit.weight(x))) for x in grid] if fit.weight else [1 / f for f in fs]
    columns = [[x**k for x in xs] for k in range(terms)]
    columns += [[-f * x**k for x, f in zip(xs, fs, strict=True)] for k in range(1, denominator)]

    def judge(c: list[Decimal]) -> tuple[list[Decimal], list[Decimal]]:
        scales = [w / (1 + sum(q * x ** (k + 1) for k, q in enumerate(c[terms:]))) for x, w in zip(xs, ws, strict=True)]
        return scales, [
            abs(s * (dot(c, list(row)) - f)) for s, f, row in zip(scales, fs, zip(*columns, strict=True), strict=True)
        ]

    emphasis = [Decimal(1)] * NODES
    scales = [w / (1 + x) ** max(denominator - 1, 0) for x, w in zip(xs, ws, strict=True)]
    for step in range(ROUNDS):
        weights = [e * s * s for e, s in zip(emphasis, scales, strict=True)]
        scales, errors = judge(least_squares(columns, fs, weights))
        if step > 4:
            worst = max(errors)
            emphasis = [e * error / worst for e, error in zip(emphasis, errors, strict=True)]

    # Rounding one coefficient at a time lets the later ones make up for it.
    result: list[float] = []
    rest = fs
    for i, column in enumerate(columns):
        result.append(rounded(least_squares(columns[i:], rest, weights)[0], bits))
        rest = [r - Decimal(result[-1]) * value for r, value in zip(rest, column, strict=True)]
    error = float(max(judge([Decimal(c) for c in result])[1]))
    return result[:terms], [1.0, *result[terms:]], error


def array(name: str, values: list[float], bits: int) -> str:
    literals = [f"{value:.8e}f" if bits == 24 else f"{value:.16e}" for value in values]
    return f"static constant {'float' if bits == 24 else 'double'} {name}[] = {{{', '.join(literals)}}};"


def section(precision: int, bits: int) -> list[str]:
    lines = []
    for name, value, *widths in SPLITS:
        pieces: list[float] = []
        for width in widths[precision]:
            pieces.append(rounded(value - mp.fsum(pieces), width))
        if pieces:
            lines.append(array(name, pieces, max(bits, *widths[precision])))
    for fit in FITS:
        if fit.terms[precision]:
            top, bottom, error = solve(fit, fit.terms[precision], fit.denominator[precision], bits)
            lines += [f"// {fit.meaning}; relative error 2^{float(mp.log(error, 2)):.1f}", array(fit.name, top, bits)]
            if fit.denominator[precision]:
                lines.append(array(f"{fit.name}Denominator", bottom, bits))
    return lines


def main() -> None:
    with mp.workprec(1400):
        words = [int(mp.ldexp(1 / (2 * mp.pi), 64 * i)) % 2**64 for i in range(20)]
    lines = [
        "// Written by fit.py. Polynomials start with the constant term, split constants with the largest piece.",
        "#pragma once\n",
        f"#define GAMMA_SHIFT {GAMMA_SHIFT}\n",
        "// 1 / (2 pi) in binary. The point follows the first word.",
        f"static constant ulong kTurnsPerRadian[] = {{{', '.join(f'{word:#018x}' for word in words)}}};\n",
        "#if BITS == 32",
        *section(0, 24),
        "#else",
        *section(1, 53),
        *(array(name, [float(value) for value in values], 53) for name, values in TABLES.items()),
        "#endif\n",
    ]
    Path(__file__).with_name("coefficients.h").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
