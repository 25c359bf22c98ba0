"""Prints seeded test cases with Python's answers as JSON. Usage: references.py KIND."""

import ast
import itertools
import json
import math
import operator
import random
import sys
from collections.abc import Callable
from fractions import Fraction

rng = random.Random(5)


def literal() -> str:
    whole = str(rng.randrange(10 ** rng.choice([1, 1, 2, 3, 20])))
    return whole + rng.choice(["", "", f".{rng.randrange(1000)}", f"e-{rng.randrange(9)}"])


def rational(depth: int) -> str:
    """Mostly without brackets, so that precedence decides the answer."""
    if depth == 0:
        return literal()
    a, b = rational(depth - 1), rational(rng.randrange(depth))
    operators = [f"{a} {symbol} {b}" for symbol in ["+", "-", "*", "/", "//", "%"]]
    return rng.choice(operators * 2 + [
        f"-{a}", f"({a})", f"({a})**{rng.randint(-3, 4)}", f"-{literal()}**2**{rng.randrange(3)}",
        f"abs({a})", f"floor({a})", f"ceil({a})", f"trunc({a})", f"min({a}, {b})",
        f"max({a}, {b})", f"round({a}, {rng.randint(-2, 3)})", f"factorial({rng.randrange(30)})",
        f"comb({rng.randrange(60)}, {rng.randrange(40)})", f"gcd(floor({a}), floor({b}))",
    ])


def real(depth: int) -> str:
    if depth == 0:
        return rng.choice([f"{rng.uniform(0.01, 9):.3f}"] * 8 + ["pi", "e"])
    a, b = real(depth - 1), real(rng.randrange(depth))
    unary = """sqrt cbrt exp log log2 log10 log1p expm1 sin cos tan asin acos atan sinh cosh tanh
        asinh acosh atanh degrees radians""".split()
    return rng.choice([f"{name}({a})" for name in unary] + [
        f"{a} + {b}", f"{a} - {b}", f"{a} * {b}", f"{a} / {b}", f"-{a}", f"({a})**{real(0)}",
        f"log({a}, {b})", f"atan2({a}, {b})", f"hypot({a}, {b})",
    ] * 2)


OPERATORS = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Pow: operator.pow,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}
FUNCTIONS = vars(math) | {"abs": abs, "min": min, "max": max, "round": round}
Number = Fraction | float


def evaluate(text: str, convert: Callable[[str | Number], Number]) -> Number | None:
    """Python parses `text`; `convert` sees each literal and each intermediate result."""

    def walk(node: ast.expr) -> Number:
        match node:
            case ast.Constant():
                return convert(text[node.col_offset : node.end_col_offset])
            case ast.Name():
                return convert(FUNCTIONS[node.id])
            case ast.UnaryOp():
                return -walk(node.operand)
            case ast.BinOp():
                return convert(OPERATORS[type(node.op)](walk(node.left), walk(node.right)))
        values = [walk(argument) for argument in node.args]
        values = [int(value) if value == int(value) else value for value in values]
        return convert(FUNCTIONS[node.func.id](*values))

    try:
        return walk(ast.parse(text, mode="eval").body)
    except (ZeroDivisionError, ValueError, TypeError):  # TypeError: a complex power.
        return None


def fraction_cases() -> list[tuple[str, str | None]]:
    texts = [rational(rng.randint(1, 4)) for _ in range(10_000)]
    answers = (evaluate(text, Fraction) for text in texts)
    return list(zip(texts, (None if x is None else str(math.floor(x * 10**40)) for x in answers)))


def math_cases() -> list[tuple[str, float | None]]:
    """Leaves out what doubles cannot settle: overflow, and answers that a last digit changes."""

    def shaken(value: str | float) -> float:
        if not 1e-200 < abs(float(value)) < 1e200:
            raise OverflowError
        return float(value) * (1 + rng.choice([-1, 1]) * rng.uniform(1e-14, 2e-14))

    cases = []
    while len(cases) < 10_000:
        text = real(rng.randint(1, 3))
        try:
            answer, others = evaluate(text, float), [evaluate(text, shaken) for _ in range(4)]
        except OverflowError:
            continue
        if all(x == answer or x and answer and math.isclose(x, answer, rel_tol=1e-10) for x in others):
            cases.append((text, answer))
    return cases


# One quantity a paragraph. `ours=theirs` where pint spells a unit differently.
UNITS = """
m km cm dm mm um nm pm Mm micron angstrom thou in ft yd fathom=two_yards
furlong=eighth_mile mi nmi au ly pc

g kg mg mcg t short_ton long_ton lb oz troy_ounce stone grain carat

K degC degF degR

delta_degC delta_degF deltaK=kelvin

m^2 km^2 ft^2 in^2 mi^2 ha acre=international_acre

L mL cL dL hL cc m^3 ft^3 gallon quart pint cup floz tbsp tsp imperial_gallon imperial_quart
imperial_pint imperial_fluid_ounce oil_barrel

s ms us ns min h day week fortnight month year common_year decade=decayear
century millennium

m/s km/h mps kph mph fps knot ft/min speed_of_light

bit B kB MB GB TB PB EB KiB MiB GiB TiB PiB EiB kbit Mbit Gibit

bps=bit/s Mbps=Mbit/s MBps=MB/s GiB/h

J kJ MJ Wh kWh eV MeV cal kcal Btu=Btu_it MMBtu=megaBtu_it therm=therm_it foot_pound Nm=N*m erg

W kW mW GW hp metric_horsepower Btu/h=Btu_it/h ton_of_refrigeration=cooling_ton

Pa hPa kPa MPa bar mbar atm torr mmHg inHg psi ksi

deg rad mrad grad=grade arcmin arcsec turn
"""


def pint_cases() -> list[tuple[float, str, str, float]]:
    import pint

    registry = pint.UnitRegistry()
    # pint's own are built on the US survey foot and the rounded ISO Btu.
    for definition in [
        "eighth_mile = mile / 8", "international_acre = mile**2 / 640",
        "therm_it = 1e5 * Btu_it", "cooling_ton = 12000 * Btu_it / hour",
        "two_yards = 2 * yard",
    ]:
        registry.define(definition)
    cases = []
    for quantity in UNITS.split("\n\n"):
        for source, target in itertools.permutations((u.split("=") for u in quantity.split()), 2):
            value = round(rng.uniform(1, 999), 3)
            answer = registry.Quantity(value, source[-1]).to(target[-1]).magnitude
            cases.append((value, source[0], target[0], answer))
    return cases


def numpy_cases() -> list[tuple[list[float], dict[str, float]]]:
    import numpy as np

    generator = np.random.default_rng(5)
    cases = []
    for size in [2, 3, 10, 101, 5000] * 20:
        normal = generator.normal(size=size)
        for data in [normal + 1e6, np.exp(normal * 8), np.round(normal * 3) - 20]:
            metrics = {name: getattr(np, name)(data) for name in ["mean", "median", "min", "max"]}
            metrics |= {f"p{percent}": np.percentile(data, percent) for percent in [25, 75, 95]}
            cases.append((data.tolist(), metrics | {"std": data.std(ddof=1)}))
    return cases


KINDS = {"fractions": fraction_cases, "math": math_cases, "pint": pint_cases, "numpy": numpy_cases}
json.dump(KINDS[sys.argv[1]](), sys.stdout)
