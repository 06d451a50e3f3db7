"""Ready-made Python tools, given the design as an array. Each imports only its own library."""

import warnings
from pathlib import Path

import numpy as np
from scipy.special import expit

import protocol

# The largest entry of the mean gradient that leaves the estimates within a hundredth of a standard error.
TOLERANCE = 1e-6


def logit_information(x, coefficients):
    p = expit(x @ coefficients)
    weighted = x * np.sqrt(p * (1 - p))[:, None]
    return weighted.T @ weighted


def logit_optimum(x, coefficients):
    """These tools give no standard errors, so one more pass takes the Hessian."""
    return protocol.optimum(None, coefficients, logit_information(x, coefficients))


def scikit_learn(request, rows):
    if request.workload == "family_mixture":
        from sklearn.mixture import GaussianMixture

        model, y = GaussianMixture(2, covariance_type="diag", tol=1e-8, max_iter=1000, random_state=0), rows.y[:, None]
        return lambda: {"value": model.fit(y).lower_bound_ * len(y)}

    import sklearn
    from sklearn.linear_model import LogisticRegression

    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", fit_intercept=False, tol=TOLERANCE)
    return lambda: logit_optimum(rows.x, model.fit(rows.x, rows.y).coef_[0])


def glum(request, rows):
    import pandas as pd
    from glum import GeneralizedLinearRegressor

    options = {"alpha": 0, "solver": "irls-ls", "gradient_tol": TOLERANCE}
    if request.workload != "factor":
        model = GeneralizedLinearRegressor(family="binomial", fit_intercept=False, **options)
        return lambda: logit_optimum(rows.x, model.fit(rows.x, rows.y).coef_)

    frame = pd.DataFrame({"x1": rows.x1, "x2": rows.x2, "x3": rows.x3, "g": pd.Categorical(rows.g.astype(int))})

    def fit():
        model = GeneralizedLinearRegressor(family="poisson", drop_first=True, **options).fit(frame, rows.y)
        errors = model.std_errors(frame, rows.y, dispersion=1, robust=False, expected_information=True)
        # glum multiplies the covariance by n / (n - p).
        return {"estimates": [model.intercept_, *model.coef_], "errors": errors * np.sqrt(1 - len(errors) / len(frame))}

    return fit


def scipy(request, rows):
    x, y = rows.x, rows.y
    if request.workload == "family_gev":
        from scipy.stats import genextreme

        return lambda: {"value": -genextreme.nnlf(genextreme.fit(y, -0.01, loc=y.mean(), scale=y.std()), y)}

    from scipy.optimize import minimize

    def loss(coefficients):
        eta = x @ coefficients
        odds = np.exp(eta)
        return (np.log1p(odds).sum() - y @ eta) / len(y), (odds / (1 + odds) - y) @ x / len(y)

    def fit():
        # Newton's last step lands far inside the tolerance, and that of L-BFGS only just.
        options = {"gtol": TOLERANCE / 10, "ftol": 0}
        return logit_optimum(x, minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B", options=options).x)

    return fit


def statsmodels(request, rows):
    import statsmodels.api as sm
    from statsmodels.othermod.betareg import BetaModel

    x, y, name = rows.x, rows.y, request.workload.removeprefix("family_")
    unchecked = {"check_rank": False, "hasconst": True}
    quasi_newton = {"disp": 0, "method": "bfgs", "maxiter": 500, "gtol": TOLERANCE}

    def logit(**options):
        return sm.Logit(y, x, **unchecked).fit(disp=0, **options)

    if name == "prediction":
        fitted = logit()

        def predict():
            prediction = fitted.get_prediction(x)
            prediction.conf_int()
            return {"estimates": prediction.predicted[:100], "errors": prediction.se[:100]}

        return predict
    if name == "marginal_effects":
        fitted = logit()

        def effects():
            found = fitted.get_margeff()
            return {"estimates": found.margeff, "errors": found.margeff_se}

        return effects

    fit = logit if name.startswith("logit") else {
        "normal": lambda: sm.OLS(y, x, hasconst=True).fit(method="qr"),
        "probit": lambda: sm.Probit(y, x, **unchecked).fit(disp=0),
        "poisson": lambda: sm.Poisson(y, x, **unchecked).fit(disp=0),
        "negbin": lambda: sm.NegativeBinomial(y, x, **unchecked).fit(**quasi_newton),
        "zip": lambda: sm.ZeroInflatedPoisson(y, x, exog_infl=x[:, :5]).fit(**quasi_newton),
        "beta": lambda: BetaModel(y, x).fit(**quasi_newton),
        "sandwich": lambda: logit(cov_type="HC0"),
    }[name]
    # The coefficients of the mean. Those of the zeros come first, and others are on scales of their own.
    mean = slice(5, None) if name == "zip" else slice(x.shape[1])

    def summarise():
        found = fit()
        # statsmodels' errors for this model are not those of the exact Hessian, on which JAX and hessia agree.
        errors = [] if name == "zip" else found.bse[mean]
        return {"value": found.llf, "estimates": found.params[mean], "errors": errors}

    return summarise


def pandas(request, _):
    import pandas as pd

    def read():
        frame = pd.read_csv(Path(request.folder, "rows.csv"), engine="c" if request.tool == "pandas" else "pyarrow")
        return {"value": len(frame), "estimates": [frame["x9"].to_numpy().mean()]}

    return read


TOOLS = {
    "scikit-learn": scikit_learn,
    "glum": glum,
    "SciPy": scipy,
    "statsmodels": statsmodels,
    "pandas": pandas,
    "pandas + pyarrow": pandas,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    asked = protocol.request()
    protocol.report(TOOLS[asked.tool](asked, protocol.read_rows(asked.folder)), asked.budget)
