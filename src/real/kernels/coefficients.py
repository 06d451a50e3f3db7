"""Prints coefficients.rs: `python coefficients.py > coefficients.rs`, then rustfmt. Needs mpmath."""

from mpmath import mp, mpf, matrix, lu_solve, polyval, cos, pi, sqrt, expm1, atanh, loggamma, npdf, ncdf

mp.dps = 120


def nodes(low, high, count=80):
    return [low + (high - low) * (1 + cos(pi * (k + 0.5) / count)) / 2 for k in range(count)]


def fit(function, points, above, below, at_zero):
    """P/Q with P(0) = at_zero and Q(0) = 1, by reweighted least squares (Sanathanan and Koerner, 1963)."""
    values = [function(x) for x in points]
    q = [1]
    for _ in range(5 if below else 1):
        weights = [1 / (y * polyval(q[::-1], x)) for x, y in zip(points, values)]
        rows = [
            [w * x**k for k in range(1, above + 1)] + [-w * y * x**k for k in range(1, below + 1)]
            for x, y, w in zip(points, values, weights)
        ]
        a, b = matrix(rows), matrix([w * (y - at_zero) for y, w in zip(values, weights)])
        solution = list(lu_solve(a.T * a, a.T * b))
        p, q = [at_zero] + solution[:above], [1] + solution[above:]
    error = max(abs(polyval(p[::-1], x) / polyval(q[::-1], x) / y - 1) for x, y in zip(points, values))
    return p, q, float(error)


def table(name, numbers):
    print(f"pub(super) const {name}: [f64; {len(numbers)}] = {[float(c) for c in numbers]};")


def emit(name, meaning, *arguments):
    p, q, error = fit(*arguments)
    print(f"\n/// {meaning}, to {error:.0e} relative.")
    table(name, p)
    if len(q) > 1:
        table(name + "_DENOMINATOR", q)


print("//! Polynomial and rational approximations, lowest power first, as `coefficients.py` prints them.")
print('\n#![allow(clippy::approx_constant, reason = "fitted numbers")]')
emit("EXP", "(eʳ − 1 − r) / r² for |r| ≤ ln 2 / 2", lambda r: (expm1(r) - r) / r**2,
     nodes(mpf(-0.347), 0.347), 9, 0, mpf(0.5))
emit("LN", "2 artanh(s) / s in s², for |s| ≤ 3 − √8", lambda z: 2 * atanh(sqrt(z)) / sqrt(z),
     nodes(mpf(0), 0.02944), 7, 0, mpf(2))
emit("LN_GAMMA", "ln Γ(1 + t) / (t (t − 1)) for 0 ≤ t ≤ 7", lambda t: loggamma(1 + t) / (t * (t - 1)),
     [u * u - 1 for u in nodes(mpf(1), sqrt(8))], 8, 8, +mp.euler)
emit("NORMAL_EXCESS", "φ(t) / Φ(−t) − t for t ≥ 0", lambda t: npdf(t) / ncdf(-t) - t,
     [4 * u / (1 - u) for u in nodes(mpf(0), 1)], 9, 10, sqrt(2 / pi))
