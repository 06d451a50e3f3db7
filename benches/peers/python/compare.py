"""Runs hessia and its peers on the same rows, one after another, and writes the tables and the chart.

Exits with 1 if a tool fails or reaches another optimum. A target that is not met is only reported.
"""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import catalogue
import compile_time
import machine
import tables
from catalogue import HESSIA, Runner

CRATE = Path(__file__).resolve().parents[1]
REPOSITORY = CRATE.parents[1]
TARGET = CRATE / "target"
MEASURE, MEMORY = TARGET / "release/measure", TARGET / "release/memory"
KEPT = TARGET / "peer-times.json"
LONGEST_RUN = 120  # seconds


def options():
    parser = argparse.ArgumentParser(prog="benches/peers/run", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", help="names or patterns, such as weibull or 'logit*'; all by default")
    add("--wide", action="store_true", help="time every feature, at a small and a large size, and the `build`")
    add("--hessia-only", action="store_true", help="compare with the peers' times that earlier runs kept")
    add("--nist", type=Path, metavar="FOLDER", help="NIST's 27 nonlinear .dat files; that row is skipped without")
    add("--scale", type=float, default=1, help="multiply the number of rows by this")
    add("--docs", type=Path, metavar="FOLDER", help="write here; by default docs/, after a whole run at full scale")
    return parser, parser.parse_args()


def answer_of(command, case):
    """The JSON that a process prints last, or its failure."""
    pin = (lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])) if case.one_core else None
    environment = {**os.environ, **case.environment}
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, env=environment, preexec_fn=pin, timeout=LONGEST_RUN
        )
    except subprocess.TimeoutExpired:
        return {"failure": f"no answer in {LONGEST_RUN} s"}
    if done.returncode:
        print(done.stderr, file=sys.stderr)
        return {"failure": (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]}
    return json.loads(done.stdout.splitlines()[-1])


def run(case, peers, folder):
    """The answers of hessia and `peers`. Each has a process to itself, so that no idle thread pool slows another."""

    def request(tool):
        fields = {"workload": case.workload, "size": case.size, "budget": case.budget, "folder": str(folder)}
        return json.dumps({**fields, "tool": tool.name})

    def command(tool):
        if tool.runner is Runner.RUST:
            return [MEASURE, "time", request(tool)]
        if tool.runner is Runner.R:
            package = tool.name.removeprefix("R ")
            return ["Rscript", CRATE / tool.runner.value, case.workload, package, folder, str(case.budget)]
        return [sys.executable, CRATE / "python" / tool.runner.value, request(tool)]

    if peers and case.workload not in ("rosenbrock", "nist"):
        subprocess.run([MEASURE, "export", request(HESSIA)], check=True)
    answers = {}
    for tool in [HESSIA, *peers]:
        answer = answers[tool.name] = answer_of(command(tool), case)
        outcome = answer.get("failure") or tables.duration(answer["seconds"])
        print(f"{case.name}, {case.shape}: {tool.name} {outcome}", file=sys.stderr)
    if case.memory and "failure" not in answers["hessia"]:
        answers["hessia"]["memory"] = float(machine.output(MEMORY, request(HESSIA)))
    return answers


def run_all(cases, chosen, r_versions):
    kept, results = json.loads(KEPT.read_text()) if KEPT.exists() else {}, []
    for case in cases:
        peers = [peer for peer in case.peers if peer.runner is not Runner.R or peer.name[2:] in r_versions]
        with tempfile.TemporaryDirectory(dir=TARGET) as scratch:
            folder = chosen.nist if case.workload == "nist" else scratch
            answers = run(case, [] if chosen.hessia_only else peers, folder)
        if not chosen.hessia_only:
            kept[case.key] = {tool: answer for tool, answer in answers.items() if tool != "hessia"}
            KEPT.write_text(json.dumps(kept))
        results.append((case, {**kept.get(case.key, {}), **answers}))
    return results


def publish(docs, name, text):
    """Puts `text` between the markers in performance.md, or without them into a file of its own."""
    page, begin, end = docs / "performance.md", f"<!-- {name}: begin -->", f"<!-- {name}: end -->"
    before, _, rest = (page.read_text() if page.exists() else "").partition(begin)
    _, marked, after = rest.partition(end)
    path = page if marked else docs / f"{name}.md"
    path.write_text(f"{before}{begin}\n{text}\n{end}{after}" if marked else f"{text}\n")
    print(f"Wrote {path}", file=sys.stderr)


def main():
    parser, chosen = options()
    cases = list((catalogue.wide if chosen.wide else catalogue.headline)(chosen.scale))
    names = list(dict.fromkeys(case.name for case in cases)) + ["build"] * chosen.wide
    for pattern in chosen.workloads:
        if not fnmatch.filter(names, pattern):
            parser.error(f"no workload matches {pattern}; choose from {', '.join(names)}")
    wanted = {name for pattern in chosen.workloads or ["*"] for name in fnmatch.filter(names, pattern)}
    if "nist" in wanted and not chosen.nist:
        print("Skipping nist, which needs --nist FOLDER", file=sys.stderr)
        wanted.remove("nist")
    if chosen.hessia_only and not KEPT.exists():
        parser.error("no peers' times are kept yet; run once without --hessia-only")

    if subprocess.run(["cargo", "build", "--release", "--target-dir", TARGET], cwd=CRATE).returncode:
        sys.exit(1)
    r_versions = machine.r_packages() if chosen.wide else {}
    results = run_all([case for case in cases if case.name in wanted], chosen, r_versions)
    parts = [tables.comparison(results)]
    if "build" in wanted:
        parts.append(tables.builds(compile_time.measure(REPOSITORY)))
    if not chosen.wide:
        parts += [tables.floors(results), tables.digits(results)]
    exceptions = tables.exceptions(results)
    parts += [exceptions, machine.describe(CRATE / "Cargo.lock", r_versions)]
    parts += ["The peers' times are from an earlier run."] * chosen.hessia_only
    text = "\n\n".join(filter(None, parts))
    print(text)

    whole = not (chosen.workloads or chosen.hessia_only) and chosen.scale == 1
    if docs := chosen.docs or (whole and REPOSITORY / "docs"):
        docs.mkdir(parents=True, exist_ok=True)
        if not chosen.wide:
            bars = [standing.bar() for standing in tables.standings(results) if standing.goal.ratio]
            (docs / "comparison.svg").write_text(machine.output(MEASURE, "chart", json.dumps(bars)) + "\n")
            text = f"![hessia's speed as a multiple of the fastest peer's](comparison.svg)\n\n{text}"
        publish(docs, "features" if chosen.wide else "comparison", text)
    sys.exit(1 if exceptions else 0)


if __name__ == "__main__":
    main()
