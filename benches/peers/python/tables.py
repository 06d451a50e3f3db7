"""The results as Markdown, and as bars for the chart."""

from dataclasses import dataclass
from statistics import fmean

from agreement import fault
from catalogue import Case, Goal

BUILD_TARGETS = {"Clean build": 60, "Rebuild after an edit to the likelihood": 5}
NIST_MEAN_DIGITS = 10.5


def figure(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}".rstrip(".")


def duration(seconds):
    unit, size = next(pair for pair in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)] if seconds >= pair[1] or pair[0] == "µs")
    return f"{figure(seconds / size)} {unit}"


def verdict(met):
    return "yes" if met else "**no**"


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines) if rows else ""


def faults(case, answers):
    found = {tool: fault(case, answer, answers["hessia"]) for tool, answer in answers.items()}
    return {tool: why for tool, why in found.items() if why}


@dataclass
class Standing:
    """hessia against the peers of one goal. Only answers without a fault count."""

    case: Case
    goal: Goal
    answers: dict

    def __post_init__(self):
        faulty = faults(self.case, self.answers)
        times = {tool: answer["seconds"] for tool, answer in self.answers.items() if tool not in faulty}
        self.seconds = times.get("hessia")
        self.peers = sorted((times[peer.name], peer.name) for peer in self.goal.peers if peer.name in times)
        self.ratio = self.peers[0][0] / self.seconds if self.seconds and self.peers else None
        self.met = bool(self.ratio and self.goal.ratio and self.ratio >= self.goal.ratio)

    def row(self):
        peers = [f"{name} {duration(seconds)}" for seconds, name in self.peers]
        judged = self.goal.ratio and (self.peers or not self.seconds)
        return [
            f"`{self.case.name}`" + (f" against {self.goal.label}" if self.goal.label else ""),
            self.case.shape,
            duration(self.seconds) if self.seconds else "failed",
            peers[0] if peers else "none",
            f"{figure(self.ratio)}×" if self.ratio else "",
            f"{self.goal.ratio}×" if self.goal.ratio else "",
            verdict(self.met) if judged else "",
            ", ".join(peers[1:]),
        ]

    def bar(self):
        label = ", ".join(filter(None, [self.case.name, self.case.shape, self.goal.label]))
        return {"label": label, "ratio": self.ratio, "target": self.goal.ratio, "met": self.met}


def standings(results):
    return [Standing(case, goal, answers) for case, answers in results for goal in case.goals]


def floors(results):
    def row(case, ours):
        floor = ours["passes"] * ours["read_seconds"]
        memory = f"{ours['memory']:.1%}" if "memory" in ours else ""
        times = [duration(ours["read_seconds"]), duration(floor), f"{figure(ours['seconds'] / floor)}×"]
        return [f"`{case.name}`", ours["passes"], *times, memory]

    fits = [(case, answers["hessia"]) for case, answers in results if case.size > 1000]
    heading = ["Fit", "Passes over all rows", "One read", "Floor", "Time / floor", "Peak extra memory / table"]
    return table(heading, [row(case, ours) for case, ours in fits if ours.get("passes")])


def digits(results):
    def row(tool, scores):
        accurate, mean = sum(score >= 8 for score in scores), fmean(scores)
        met = verdict(accurate == len(scores) and mean >= NIST_MEAN_DIGITS)
        target = [f"{len(scores)} runs, mean {NIST_MEAN_DIGITS}", met] if tool == "hessia" else ["", ""]
        return [tool, accurate, f"{mean:.2f}", *target]

    scored = [pair for _, answers in results for pair in answers.items() if pair[1].get("digits")]
    heading = ["NIST, at defaults", "Runs with 8 digits", "Mean digits", "Target", "Met"]
    return table(heading, [row(tool, answer["digits"]) for tool, answer in scored])


def builds(times):
    rows = [
        [name, duration(seconds), f"{BUILD_TARGETS[name]} s", verdict(seconds <= BUILD_TARGETS[name])]
        for name, seconds in zip(BUILD_TARGETS, times)
    ]
    return table(["A program with one likelihood, `--release`", "Time", "Target", "Met"], rows)


def comparison(results):
    heading = ["Workload", "Size", "hessia", "Fastest peer", "Ratio", "Target", "Met", "Other peers"]
    return table(heading, [standing.row() for standing in standings(results)])


def exceptions(results):
    """A line for each answer that was left out."""
    return "\n".join(
        f"- Left out of `{case.name}` ({case.shape}): {tool}: {why}"
        for case, answers in results
        for tool, why in faults(case, answers).items()
    )
