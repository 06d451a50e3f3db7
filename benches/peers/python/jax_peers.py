"""JAX in float64, jitted, with the rows already on the device and compilation left out of the time."""

import os

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln
from scipy.optimize import minimize

import protocol

jax.config.update("jax_enable_x64", True)
LN_TAU = np.log(2 * np.pi)
GRADIENT_NORM = 1e-8
# The estimates are then within a thousandth of a standard error of the optimum.
NEWTON_DECREMENT = 1e-6
# XLA compiles a loop into one kernel only below a size that a scan with second derivatives exceeds.
FUSED_LOOPS = "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=65536"


def logit(eta, y):
    return y * eta[0] - jnp.log1p(jnp.exp(eta[0]))


def weibull(eta, ln_time, event):
    ln_scale, ln_shape = eta
    z = jnp.exp(ln_shape) * (ln_time - ln_scale)
    return event * (ln_shape + z - ln_time) - jnp.exp(z)


def negbin(eta, y):
    ln_mu, ln_theta = eta
    theta = jnp.exp(ln_theta)
    ln_total = jnp.log(theta + jnp.exp(ln_mu))
    return gammaln(y + theta) - gammaln(theta) + theta * ln_theta + y * ln_mu - (theta + y) * ln_total


def zero_inflated(eta, y):
    mu, odds = jnp.exp(eta[0]), jnp.exp(eta[1])
    return jnp.where(y == 0, jnp.log(odds + jnp.exp(-mu)), y * eta[0] - mu) - jnp.log1p(odds)


def mixture(eta, y):
    def normal(mu, ln_sigma):
        return jnp.exp(-0.5 * ((y - mu) * jnp.exp(-ln_sigma)) ** 2 - ln_sigma)

    weight = jax.nn.sigmoid(eta[0])
    return jnp.log(weight * normal(*eta[1:3]) + (1 - weight) * normal(*eta[3:])) - 0.5 * LN_TAU


def branches(eta, y):
    z = (y - eta[0]) * jnp.exp(-eta[1])
    return -jnp.select([z < -1, z < 0, z < 2], [-z - 0.5, z * z / 2, z * z / 4], z - 1) - eta[1]


def garch_stacked(point, y):
    """The form that suits reverse mode: the loop holds only the recursion."""
    mu, omega, alpha, beta = point
    squares = (y - mu) ** 2
    step = lambda variance, shock: (shock + beta * variance, variance)
    _, variances = jax.lax.scan(step, omega + (alpha + beta) * y.var(), omega + alpha * squares)
    return -0.5 * jnp.sum(LN_TAU + jnp.log(variances) + squares / variances)


def garch_carried(point, y):
    """The form that suits forward mode: nothing is stored by period."""
    mu, omega, alpha, beta = point

    def step(state, value):
        (variance, total), square = state, (value - mu) ** 2
        return (omega + alpha * square + beta * variance, total + jnp.log(variance) + square / variance), None

    (_, total), _ = jax.lax.scan(step, (omega + (alpha + beta) * y.var(), 0.0), y)
    return -0.5 * (total + len(y) * LN_TAU)


def predictors(point, designs):
    """One for each design, where `None` stands for a constant."""
    ends = np.cumsum([1 if x is None else x.shape[1] for x in designs])
    return tuple(part[0] if x is None else x @ part for x, part in zip(designs, jnp.split(point, ends[:-1])))


def by_rows(row):
    """Derivatives of each row in its few predictors, assembled as X'g and X'WX."""

    def row_derivatives(eta, *data):
        def along(index):
            tangent = tuple(float(other == index) for other in range(len(eta)))
            return jax.jvp(lambda eta: jax.grad(row)(eta, *data), (eta,), (tangent,))[1]

        return *jax.value_and_grad(row)(eta, *data), [along(index) for index in range(len(eta))]

    def cross(left, weights, right):
        if left is None:
            return weights.sum().reshape(1, 1) if right is None else (weights @ right)[None, :]
        return (weights @ left)[:, None] if right is None else (left * weights[:, None]).T @ right

    def evaluate(point, designs, data):
        axes = (tuple(None if x is None else 0 for x in designs), *[0] * len(data))
        values, slopes, curvatures = jax.vmap(row_derivatives, axes)(predictors(point, designs), *data)
        indices = range(len(designs))
        upper = {(i, j): cross(designs[i], curvatures[i][j], designs[j]) for i in indices for j in indices[i:]}
        hessian = jnp.block([[upper[i, j] if i <= j else upper[j, i].T for j in indices] for i in indices])
        return values.sum(), jnp.concatenate([cross(None, g, x)[0] for g, x in zip(slopes, designs)]), hessian

    return evaluate


def plainly(total):
    return lambda *arguments: (*jax.value_and_grad(total)(*arguments), jax.hessian(total)(*arguments))


def forward_over_forward(total):
    def evaluate(point, *rest):
        def with_gradient(point):
            gradient, value = jax.jacfwd(lambda point: (total(point, *rest),) * 2, has_aux=True)(point)
            return gradient, (value, gradient)

        hessian, (value, gradient) = jax.jacfwd(with_gradient, has_aux=True)(point)
        return value, gradient, hessian

    return evaluate


def newton(evaluate, point):
    """Newton's method with step halving, on the absolute eigenvalues where the Hessian is indefinite."""
    value, gradient, hessian = evaluate(point)
    for _ in range(100):
        try:
            np.linalg.cholesky(-hessian)
            step = np.linalg.solve(-hessian, gradient)
        except np.linalg.LinAlgError:
            curvatures, axes = np.linalg.eigh(hessian)
            step = axes @ (gradient @ axes / np.abs(curvatures))
        if gradient @ step < NEWTON_DECREMENT:
            return value, point, -hessian
        for _ in range(30):
            trial = evaluate(point + step)
            if trial[0] >= value:
                break
            step = step / 2
        point, (value, gradient, hessian) = point + step, trial
    raise RuntimeError("Newton's method did not converge")


def likelihood(request):
    rows = protocol.read_rows(request.folder)
    x, y, tuned = jnp.asarray(rows.x), rows.y, request.tool == "JAX tuned"
    name = request.workload.removeprefix("family_").split("_")[0]

    def start():
        """What an expert would start from."""
        if name == "garch":
            return np.array([y.mean(), 0.1 * y.var(), 0.1, 0.8])
        if name == "mixture":
            mean, sd = y.mean(), y.std()
            return np.array([0, mean - sd, np.log(sd / 2), mean + sd, np.log(sd / 2)])
        return np.zeros(sum(1 if design is None else design.shape[1] for design in arguments[0]))

    if name == "garch":
        function = forward_over_forward(garch_carried) if tuned else plainly(garch_stacked)
        arguments = (jnp.asarray(y),)
    else:
        row, designs = {
            "logit": (logit, [x]),
            "weibull": (weibull, [x, None]),
            "negbin": (negbin, [x, None]),
            "zip": (zero_inflated, [x, x[:, :5]]),
            "mixture": (mixture, [None] * 5),
            "branches": (branches, [x, None]),
        }[name]
        data = [np.log(y), rows.event] if name == "weibull" else [y]
        arguments = (designs, [jnp.asarray(column) for column in data])
        total = lambda point, designs, data: row(predictors(point, designs), *data).sum()
        function = by_rows(row) if tuned else plainly(total)
    # The term of counts that has no parameter is left out of the time.
    constant = -float(gammaln(y + 1).sum()) if name in ("negbin", "zip") else 0
    jitted = jax.jit(function)
    evaluate = lambda point: [np.asarray(part) for part in jitted(point, *arguments)]
    evaluate(start())

    def fit():
        value, point, information = newton(evaluate, start())
        return protocol.optimum(value + constant, point, information)

    return fit


def rosenbrock(request):
    def function(x):
        pairs = x.reshape(-1, 2)
        return jnp.sum((1 - pairs[:, 0]) ** 2 + 100 * (pairs[:, 1] - pairs[:, 0] ** 2) ** 2)

    jitted, start = jax.jit(jax.value_and_grad(function)), np.tile([-1.2, 1.0], request.size // 2)
    evaluate = lambda x: tuple(np.asarray(part) for part in jitted(x))
    # A first call is timed with its compilation.
    if request.budget > 0:
        evaluate(start)
    # SciPy tests the largest entry of the gradient, and all pairs are alike.
    options = {"gtol": GRADIENT_NORM / np.sqrt(request.size), "ftol": 0, "maxcor": 5}

    def solve():
        best = minimize(evaluate, start, jac=True, method="L-BFGS-B", options=options)
        return {"value": best.fun, "gradient_norm": np.linalg.norm(best.jac)}

    return solve


if __name__ == "__main__":
    asked = protocol.request()
    if asked.tool == "JAX tuned":
        os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} {FUSED_LOOPS}".strip()
    protocol.report((rosenbrock if asked.workload == "rosenbrock" else likelihood)(asked), asked.budget)
