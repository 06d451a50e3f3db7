"""What a Python peer shares with the other runners: the request, the rows, the timing and the answer."""

import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from threadpoolctl import threadpool_limits


def request():
    return SimpleNamespace(**json.loads(sys.argv[1]))


def read_rows(folder):
    """The columns by name, and `x`: the design with its intercept, row by row."""
    names = Path(folder, "names").read_text().split()
    columns = dict(zip(names, np.fromfile(Path(folder, "columns"), "<f8").reshape(len(names), -1)))
    slopes = [columns[name] for name in names if name.startswith("x")]
    return SimpleNamespace(x=np.column_stack([np.ones_like(columns["y"]), *slopes]), **columns)


def repeat(task, budget):
    """The least time of `task` and its last answer, by the rule of `best_time` in measurement.rs."""
    times = []
    while not times or sum(times) < (5 * budget if len(times) < 3 else budget):
        start = time.perf_counter()
        answer = task()
        times.append(time.perf_counter() - start)
    return min(times), answer


def report(task, budget):
    """Prints the time and the answer, with BLAS and OpenMP on one thread or on all, whichever is faster."""
    with threadpool_limits(1):
        seconds, answer = repeat(task, budget / 2)
    if budget > 0:
        seconds = min(seconds, repeat(task, budget / 2)[0])
    print(json.dumps({"seconds": seconds, **{key: np.asarray(part).tolist() for key, part in answer.items()}}))


def optimum(value, estimates, information):
    return {"value": value, "estimates": estimates, "errors": np.sqrt(np.diag(np.linalg.inv(information)))}
