"""Writes primitives.txt from mpmath and densities.txt from SciPy, beside this file.

A line of primitives.txt is `primitive; arguments; partial derivatives`, the derivatives in the order of
itertools.combinations_with_replacement over the arguments, for each order from 0 up.
"""

from functools import cache
from itertools import combinations_with_replacement, product
from pathlib import Path

import mpmath as m
from scipy import stats

m.mp.dps = 250
ln, exp, Phi = m.log, m.exp, m.ncdf


def partials(function, point, highest):
    """Central differences, with steps far below the digits kept and far above the working precision."""
    steps = [m.mpf(10) ** (-m.mp.dps // 10) * (abs(x) or 1) for x in point]
    at = cache(lambda offsets: function(*(m.mpf(x) + k * h for x, k, h in zip(point, offsets, steps))))
    for order in range(highest + 1):
        for directions in combinations_with_replacement(range(len(point)), order):
            total = 0
            for signs in product((1, -1), repeat=order):
                offsets = tuple(sum(s for s, d in zip(signs, directions) if d == i) for i in range(len(point)))
                total += m.fprod(signs) * at(offsets)
            if abs(total) < abs(at(offsets)) * m.eps * 1000:
                total = 0  # only the rounding of the terms is left
            yield float(total / m.fprod(2 * steps[d] for d in directions))


def interval(a, b):
    return Phi(-a) - Phi(-b) if a > 0 else Phi(b) - Phi(a)


def quantile(p):
    return m.findroot(lambda x: ln(Phi(x)) - ln(p), stats.norm.ppf(float(p)))


def bivariate(x, y, rho):
    def integrand(u):
        return m.npdf(u) * Phi((y - rho * u) / m.sqrt(1 - rho**2))

    cuts = {x - m.mpf(2) ** k for k in range(-12, 6)} | {y / rho + d for d in (-0.1, -0.01, 0, 0.01, 0.1)}
    cuts = sorted(c for c in cuts if x - 33 < c < x) + [x]
    scale = max(map(integrand, cuts))
    return scale * m.quad(lambda u: integrand(u) / scale, cuts, method="gauss-legendre")


def gamma_p(a, x):
    return m.gammainc(a, 0, x, regularized=True)


def gamma_q(a, x):
    return m.gammainc(a, x, m.inf, regularized=True)


def beta_i(a, b, x):
    return m.betainc(a, b, 0, x, regularized=True)


SIGNED = [-30, -7.5, -2.1, -0.9, -0.3, 0.01, 0.4, 1.1, 3.3, 9, 35]
POSITIVE = [1e-30, 1e-3, 0.3, 0.93, 2.5, 7.9, 8.1, 150, 1e30]
UNIT = [-0.999, -0.6, 0.01, 0.3, 0.999]
PAIRS = [(0.3, 2.5), (-1.5, 0.7), (4, -0.2), (-30, -41)]
GAMMA = [(1e-4, 0.5), (0.3, 1.9), (0.3, 2.1), (2, 800), (3, 2.5), (3, 3.5), (12, 1e-9), (60, 55), (60, 130)]
BETA = [(0.01, 3, 0.2), (2, 3, 0.3), (2, 3, 0.6), (0.7, 40, 0.01), (20, 0.5, 0.99), (30, 40, 0.05), (30, 40, 0.45)]
FUNCTIONS = {
    "Recip": (lambda x: 1 / x, SIGNED), "Sqrt": (m.sqrt, POSITIVE), "Cbrt": (m.cbrt, POSITIVE),
    "Powi(-3)": (lambda x: x**-3, SIGNED), "Powi(5)": (lambda x: x**5, SIGNED),
    "Div": (lambda x, y: x / y, PAIRS), "Hypot": (m.hypot, PAIRS), "Atan2": (m.atan2, PAIRS),
    "Pow": (m.power, [(0.3, 2.5), (7, -1.2), (1e-20, 0.5), (1.001, 900), (1e9, 6.5)]),
    "Exp": (exp, SIGNED + [-700, 700]), "Exp2": (lambda x: 2**x, SIGNED), "ExpM1": (m.expm1, SIGNED),
    "Ln": (ln, POSITIVE + [1.000001]), "Log2": (lambda x: ln(x, 2), POSITIVE), "Log10": (m.log10, POSITIVE),
    "Ln1p": (m.log1p, UNIT + [1e9]), "XLnY": (lambda x, y: x * ln(y), PAIRS[:2]),
    "Ln1pRatio(0)": (lambda x: m.log1p(x) / x if x else 1, UNIT + [0, 1e-11, -0.19, -0.21, 0.34, 5, 1e20]),
    "ExpM1Ratio(0)": (lambda x: m.expm1(x) / x if x else 1, SIGNED + [0, 1e-11, -1.01, -1e9, 712]),
    "Logistic": (lambda x: 1 / (1 + exp(-x)), SIGNED + [200]), "Softplus": (lambda x: m.log1p(exp(x)), SIGNED),
    "LnAddExp": (lambda x, y: ln(exp(x) + exp(y)), PAIRS + [(900, 870)]),
    "Ln1mExp": (lambda x: m.log1p(-exp(x)), [-1e-20, -0.1, -0.7, -5, -300]),
    "Sin": (m.sin, SIGNED), "Cos": (m.cos, SIGNED), "Tan": (m.tan, SIGNED), "Atan": (m.atan, SIGNED),
    "Asin": (m.asin, UNIT), "Acos": (m.acos, UNIT), "Atanh": (m.atanh, UNIT),
    "Sinh": (m.sinh, SIGNED), "Cosh": (m.cosh, SIGNED), "Tanh": (m.tanh, SIGNED + [100]),
    "Asinh": (m.asinh, SIGNED + [-1e30]), "Acosh": (m.acosh, [1.0001, 2, 1e30]),
    **{f"SphericalBessel({n})": (lambda x, n=n: m.sqrt(m.pi / 2 / x) * m.besselj(n + 0.5, x), [1e-3, 0.9, 2.9, 3.3, 35])
       for n in range(3)},
    "LnGamma": (lambda x: m.loggamma(x).real, POSITIVE + [-0.3, -7.7, -1e-9, -1000.2]),
    "LnGammaRatio": (lambda a, b: m.loggamma(a + b) - m.loggamma(a), [
        (1e15, 3), (1e6, 40), (2.2, 1), (0.01, 5), (7.9, 1e-9), (8.1, 0.5), (1e-9, 1e-11), (3, 1e9), (9, -8.5), (0.5, 1e14)]),
    "LnBeta": (lambda a, b: ln(m.beta(a, b)), [(0.3, 2.5), (4, 4), (1e12, 2), (1e-5, 1e5), (900, 1100)]),
    "Erf": (m.erf, SIGNED[1:-1]), "Erfc": (m.erfc, SIGNED[1:-1] + [25]),
    "NormalPdf": (m.npdf, SIGNED), "NormalCdf": (Phi, SIGNED[:-1] + [-37.1]),
    "NormalLnCdf": (lambda x: m.log1p(-Phi(-x)) if x > 0 else ln(Phi(x)), SIGNED + [-1.99, -1e4]),
    "NormalLnInterval": (lambda a, b: ln(interval(a, b)), [
        (9, 10), (-10, -9), (-1.1, 2), (-7, 6), (0.1, 0.7), (-0.2, 0.25), (1.5, 1.5000001), (20, 20.02), (-3, -0.1)]),
    "NormalQuantile": (quantile, [1e-60, 1e-5, 0.2, 0.3, 0.495, 0.51, 0.97, 0.9999999]),
    "IncompleteGamma(LnLower, [0, 0])": (lambda a, x: ln(gamma_p(a, x)), GAMMA[:3] + GAMMA[4:]),
    "IncompleteGamma(LnUpper, [0, 0])": (lambda a, x: ln(gamma_q(a, x)), GAMMA[:6] + GAMMA[7:]),
    "IncompleteGamma(Upper, [0, 0])": (gamma_q, [(0.3, 2.1), (3.3, 2.5), (60, 130)]),
    "IncompleteBeta(LnLower, [0, 0, 0])": (lambda a, b, x: ln(beta_i(a, b, x)), BETA),
    "IncompleteBeta(LnUpper, [0, 0, 0])": (lambda a, b, x: ln(beta_i(b, a, 1 - x)), BETA),
}
SECOND_ORDER = {"NormalLnInterval": [(1e4, 1e4 + 1), (-300.01, -300)]}
BIVARIATE = list(product([(0.3, -0.8), (2.2, 2.5), (-2, -2.000001), (-6, 1), (-9, -7), (5, -4.9)], [-0.95, -0.5, 0.2, 0.89, 0.9999]))

DENSITIES = {
    "normal": (lambda y, a, b: stats.norm.logpdf(y, a, b), [(1.3, 0.2, 2.5)]),
    "log_normal": (lambda y, a, b: stats.lognorm.logpdf(y, b, scale=float(exp(a))), [(1.3, 0.2, 2.5), (0, 1, 1)]),
    "student_t": (lambda y, a, b, c: stats.t.logpdf(y, c, a, b), [(1.3, 0.2, 2.5, 3.5), (1.3, 0, 1, 1e15)]),
    "cauchy": (stats.cauchy.logpdf, [(1.3, 0.2, 2.5)]),
    "laplace": (stats.laplace.logpdf, [(-1.3, 0.2, 2.5)]),
    "logistic": (stats.logistic.logpdf, [(1.3, 0.2, 2.5), (900, 0, 1), (-900, 0, 1)]),
    "exponential": (lambda y, a: stats.expon.logpdf(y, scale=1 / a), [(1.3, 2.5), (0, 2), (-1, 2)]),
    "gamma": (lambda y, a, b: stats.gamma.logpdf(y, a, scale=1 / b), [(1.3, 0.2, 2.5), (0, 1, 2), (0, 2, 2), (-1, 2, 2)]),
    "beta": (stats.beta.logpdf, [(0.3, 0.2, 2.5), (1, 3, 1), (0, 1, 3), (1.5, 2, 2)]),
    "weibull": (lambda y, a, b: stats.weibull_min.logpdf(y, b, scale=a), [(1.3, 0.2, 2.5), (0, 2, 1), (-1, 2, 2)]),
    "gumbel": (stats.gumbel_r.logpdf, [(1.3, 0.2, 2.5)]),
    "gev": (lambda y, a, b, c: stats.genextreme.logpdf(y, -c, a, b), [(1.3, 0.2, 2.5, c) for c in (0.3, 0, -0.4, -3)]),
    "bernoulli": (stats.bernoulli.logpmf, [(1, 0.3), (0, 0.3), (0, 0), (2, 0.3)]),
    "bernoulli_logit": (lambda y, a: stats.bernoulli.logpmf(y, stats.logistic.cdf(a)), [(1, 0.3), (0, 0.3), (2, 0)]),
    "binomial": (lambda y, p, n: stats.binom.logpmf(y, n, p), [(3, 0.3, 11), (11, 1, 11), (0, 0, 4), (5, 0.5, 4), (-1, 0.5, 4)]),
    "poisson": (stats.poisson.logpmf, [(3, 2.5), (0, 0), (-1, 2)]),
    "negative_binomial": (lambda y, a, b: stats.nbinom.logpmf(y, b, b / (a + b)), [(3, 2.5, 0.7), (0, 2, 9), (-1, 2, 2)]),
    "beta_binomial": (lambda y, a, b, n: stats.betabinom.logpmf(y, n, a, b), [(3, 0.7, 2.5, 11), (12, 1, 1, 11)]),
    "dirichlet": (lambda *x: stats.dirichlet.logpdf(x[:3], x[3:]), [(0.2, 0.3, 0.5, 0.7, 2.5, 4)]),
    "multivariate_normal": (lambda *x: stats.multivariate_normal.logpdf(x[:2], x[2:4], [x[4:6], x[5:]]), [(1, 2, 0.3, -1, 2, 0.7, 3)]),
}


def line(name, point, numbers):
    return f"{name}; {' '.join(map(repr, point))}; {' '.join(repr(float(x)) for x in numbers)}\n"


with open(Path(__file__).with_name("densities.txt"), "w") as file:
    for name, (function, points) in DENSITIES.items():
        file.writelines(line(name, point, [function(*point)]) for point in points)

with open(Path(__file__).with_name("primitives.txt"), "w") as file:
    for name, (function, points) in FUNCTIONS.items():
        m.mp.dps = 130 if name.startswith("Incomplete") else 300
        for point in points:
            point = point if isinstance(point, tuple) else (point,)
            file.write(line(name, point, partials(function, point, 4)))
        file.writelines(line(name, point, partials(function, point, 2)) for point in SECOND_ORDER.get(name, []))
    m.mp.dps = 22
    for (x, y), rho in BIVARIATE:
        file.write(line("BivariateNormalCdf", (x, y, rho), [bivariate(m.mpf(x), m.mpf(y), m.mpf(rho))]))
