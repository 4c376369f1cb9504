"""Prints the worst error of each emulated function of f64, in ulps, against mpmath. docs/gpu.md has the command."""

import math
import struct
import sys

import mpmath

mpmath.mp.prec = 200
REFERENCES = {"exp2": lambda x: mpmath.power(2, x), "log2": lambda x: mpmath.log(x, 2), "pow": mpmath.power}


def double(bits):
    return struct.unpack("<d", struct.pack("<Q", int(bits)))[0]


worst = {}
for line in sys.stdin:
    if line.count(";") != 3:
        continue
    call, x, y, found = line.split(";")
    name, found = call.split("(")[0].split()[-1], double(found)
    operands = [double(x), double(y)][: call.count(",") + 1]
    # The tests hold the special cases to the simulator's.
    if not all(math.isfinite(number) and number != 0 for number in [*operands, found]):
        continue
    exact = (REFERENCES.get(name) or getattr(mpmath, name))(*map(mpmath.mpf, operands))
    error = float(abs(exact - found) / math.ulp(float(exact)))
    count, most = worst.get(name, (0, 0.0))
    worst[name] = (count + 1, max(most, error))

for name, (count, most) in worst.items():
    print(f"{name}: {most:.3f} ulp, over {count} results")
