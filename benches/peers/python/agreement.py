"""Whether a tool's answer is the same optimum as hessia's."""

GRADIENT_NORM = 1e-8


def lower_mean_first(answer):
    """A mixture's components have no order of their own."""
    estimates, errors = answer["estimates"], answer["errors"]
    if estimates[1] <= estimates[3]:
        return answer
    swap = lambda first, parts: [first, *parts[3:], *parts[1:3]]
    return {**answer, "estimates": swap(-estimates[0], estimates), "errors": swap(errors[0], errors)}


def fault(case, answer, ours):
    """Why `answer` does not count, or `None`. A peer lists the leading coefficients, on hessia's scales."""
    if "failure" in answer:
        return answer["failure"]
    if case.workload == "rosenbrock":
        norm = answer["gradient_norm"]
        return None if norm is not None and norm <= GRADIENT_NORM else f"stopped at a gradient norm of {norm}"
    # NIST's runs are scored by their certified digits.
    if case.workload == "nist" or "failure" in ours or answer is ours:
        return None
    if case.workload == "mixture":
        answer, ours = lower_mean_first(answer), lower_mean_first(ours)
    estimates, errors, tolerance = answer.get("estimates", []), answer.get("errors", []), case.tolerance
    if len(estimates) > len(ours["estimates"]) or None in ours["estimates"] + ours["errors"]:
        return "has coefficients that hessia lacks"
    gaps = [
        ("an estimate, in standard errors,", abs(theirs - estimate) / error, tolerance.estimates)
        for theirs, estimate, error in zip(estimates, ours["estimates"], ours["errors"])
    ]
    gaps += [
        ("a standard error, relatively,", abs(theirs / error - 1), tolerance.errors)
        for theirs, error in zip(errors, ours["errors"])
    ]
    if answer.get("value") is not None:
        gaps.insert(0, ("the log-likelihood", abs(answer["value"] - ours["value"]), tolerance.value))
    if not gaps:
        return "gave nothing to compare"
    return next((f"{what} differs by {gap:.2g}" for what, gap, most in gaps if not gap <= most), None)
