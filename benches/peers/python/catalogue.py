"""Every row of the two tables: its size, its peers and its target."""

from dataclasses import dataclass, field
from enum import Enum


class Runner(Enum):
    RUST = "rust"
    JAX = "jax_peers.py"
    PYTHON = "library_peers.py"
    R = "peers.R"


@dataclass(frozen=True)
class Tool:
    name: str
    runner: Runner


@dataclass(frozen=True)
class Goal:
    """hessia is to be `ratio` times as fast as the fastest of `peers`."""

    ratio: float
    peers: tuple
    label: str = ""


@dataclass(frozen=True)
class Tolerance:
    """How far a peer's answer may lie from hessia's."""

    value: float
    estimates: float  # in standard errors
    errors: float  # relative


STRICT = Tolerance(1e-4, 0.01, 1e-3)
# lme4 and the quasi-Newton peers stop sooner, and some peers divide by n - p or use the expected information.
LOOSE = Tolerance(0.02, 0.1, 0.05)


@dataclass(frozen=True)
class Case:
    name: str
    workload: str
    size: int
    shape: str
    goals: tuple
    tolerance: Tolerance = STRICT
    budget: float = 1.0
    memory: bool = False
    one_core: bool = False
    environment: dict = field(default_factory=dict)

    @property
    def key(self):
        return f"{self.name} {self.size}"

    @property
    def peers(self):
        return list(dict.fromkeys(peer for goal in self.goals for peer in goal.peers))


HESSIA = Tool("hessia", Runner.RUST)
JAX, JAX_PLAIN = Tool("JAX tuned", Runner.JAX), Tool("jax.hessian", Runner.JAX)
SCIPY_JAX = Tool("SciPy L-BFGS-B + JAX", Runner.JAX)
SKLEARN, GLUM, STATSMODELS, SCIPY, PANDAS, PYARROW = (
    Tool(name, Runner.PYTHON)
    for name in ("scikit-learn", "glum", "statsmodels", "SciPy", "pandas", "pandas + pyarrow")
)
SURVIVAL, MASS, NNET, LME4, SANDWICH = (
    Tool(f"R {package}", Runner.R) for package in ("survival", "MASS", "nnet", "lme4", "sandwich")
)


def rust(*names):
    return tuple(Tool(name, Runner.RUST) for name in names)


def scaled(rows, scale, least):
    return max(min(rows, least), round(rows * scale / 10) * 10)


def headline(scale):
    jax = (JAX, JAX_PLAIN)
    logit = (*jax, SKLEARN, GLUM, STATSMODELS, SCIPY)
    for name, rows, columns, ratio, peers in [
        ("logit_tall", 1_000_000, " × 20", 10, logit),
        ("logit_wide", 200_000, " × 100", 4, logit),
        ("logit_small", 200, " × 5", 5, logit),
        ("weibull", 1_000_000, " × 10", 10, jax),
        ("negbin", 500_000, " × 10", 10, (*jax, STATSMODELS)),
        ("zip", 500_000, " × (10 + 5)", 10, jax),
        ("mixture", 1_000_000, " rows", 10, jax),
        ("garch", 100_000, " periods", 2, jax),
    ]:
        rows, memory = scaled(rows, scale, 2000), name in ("logit_tall", "weibull")
        goals = (Goal(ratio, peers),)
        if peers is logit:
            goals = (Goal(ratio, peers, "Python's tools"), Goal(ratio, rust("argmin + num-dual"), "Rust by hand"))
        yield Case(name, name, rows, f"{rows:,}{columns}", goals, memory=memory)

    hand = rust("basin L-BFGS", "argmin L-BFGS", "argmin trust region")
    duals = rust("argmin L-BFGS + num-dual", "argmin trust region + num-dual")
    few = (Goal(2, hand, "hand derivatives"), Goal(2, (*duals, SCIPY_JAX), "automatic"))
    # Forward duals cost n evaluations a gradient, so they are no peer with many variables. The target there is
    # basin's time, but the faster of argmin's solvers is shown as well.
    many = (Goal(1, hand[:1], "basin"), Goal(None, hand, "hand derivatives"), Goal(2, (SCIPY_JAX,), "automatic"))
    for n, goals in [(2, few), (10, few), (1000, many), (scaled(100_000, scale, 2000), many)]:
        yield Case("rosenbrock", "rosenbrock", n, f"n = {n:,}", goals, budget=0.5)
    yield Case("nist", "nist", 54, "54 runs", (Goal(2, rust("levenberg-marquardt")),), budget=0.5)


def wide(scale):
    def sizes(name, large, *peers, small=1000, workload=None, **options):
        for rows in dict.fromkeys([small, scaled(large, scale, small)]):
            yield Case(name, workload or name, rows, f"{rows:,}", (Goal(1, peers),), LOOSE, 0.2, **options)

    for name, large, peer in [
        ("family_normal", 500_000, STATSMODELS),
        ("family_logit", 500_000, STATSMODELS),
        ("family_probit", 200_000, STATSMODELS),
        ("family_poisson", 500_000, STATSMODELS),
        ("family_negbin", 100_000, STATSMODELS),
        ("family_zip", 50_000, STATSMODELS),
        ("family_beta", 100_000, STATSMODELS),
        ("family_gamma", 100_000, MASS),
        ("family_weibull", 200_000, SURVIVAL),
        ("family_tobit", 200_000, SURVIVAL),
        ("family_cox", 100_000, SURVIVAL),
        ("family_ordered_logit", 50_000, MASS),
        ("family_multinomial", 20_000, NNET),
        ("family_gev", 100_000, SCIPY),
        ("family_mixture", 100_000, SKLEARN),
        ("family_garch", 100_000, JAX),
        ("branches", 500_000, JAX),
        ("conditional_logit", 100_000, SURVIVAL),
        ("random_logit", 20_000, LME4),
        ("random_logit_25", 10_000, LME4),
        ("random_poisson", 20_000, LME4),
        ("sandwich", 500_000, STATSMODELS),
        ("clustered", 200_000, SANDWICH),
        ("profile", 50_000, MASS),
        ("bootstrap", 10_000, SANDWICH),
        ("prediction", 500_000, STATSMODELS),
        ("marginal_effects", 100_000, STATSMODELS),
    ]:
        yield from sizes(name, large, peer)
    yield from sizes("factor", 200_000, GLUM, small=20_000)
    yield from sizes("read_csv", 500_000, PANDAS, PYARROW)
    avx2 = {"HESSIA_SIMD": "avx2", "XLA_FLAGS": "--xla_cpu_max_isa=AVX2"}
    yield from sizes("weibull_avx2", 500_000, JAX, workload="weibull", environment=avx2)
    yield from sizes("weibull_one_thread", 500_000, JAX, workload="weibull", one_core=True)
    for n in (2, 1000):
        yield Case("first_minimize", "rosenbrock", n, f"n = {n:,}", (Goal(1, (SCIPY_JAX,)),), budget=0)
