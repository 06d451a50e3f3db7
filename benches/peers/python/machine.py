"""The hardware and the versions that a run was made on."""

import os
import platform
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

PYTHON_PEERS = ["jax", "scikit-learn", "glum", "statsmodels", "scipy", "numpy", "pandas", "pyarrow"]
RUST_PEERS = ["hessia", "argmin", "num-dual", "basin", "levenberg-marquardt"]
R_PEERS = ["survival", "MASS", "nnet", "lme4", "sandwich"]


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def r_packages():
    """The version of each of R's peers that is installed."""
    if not shutil.which("Rscript"):
        return {}
    script = 'for (p in commandArgs(TRUE)) if (nzchar(system.file(package = p))) cat(p, format(packageVersion(p)), "\\n")'
    return dict(line.split() for line in output("Rscript", "-e", script, *R_PEERS).splitlines())


def processor():
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    vectors = [label for flag, label in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in text]
    return ", ".join([name[1] if name else platform.machine(), *vectors[:1], f"{os.cpu_count()} cores"])


def describe(lock_file, r_versions):
    import numpy  # noqa: F401 (loads the BLAS whose kernel is reported)
    from threadpoolctl import threadpool_info

    crates = dict(re.findall(r'name = "(.*)"\nversion = "(.*)"', lock_file.read_text()))
    versions = [f"{name} {crates[name]}" for name in RUST_PEERS]
    versions += [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in PYTHON_PEERS)]
    versions += [f"OpenBLAS kernel {pool['architecture']}" for pool in threadpool_info() if "architecture" in pool]
    versions += [f"R {name} {number}" for name, number in r_versions.items()]
    rust = " ".join(output("rustc", "--version").split()[:2])
    return f"Measured on {processor()}, {platform.system()}, with {rust}, {', '.join(versions)}."
