"""Seeded jobs over faulty lines, on the virtual clock: none may give a wrong ranking or pass its time limit.

python tools/faulty_jobs.py [JOBS]
"""

import sys
from pathlib import Path

from suites import markdown

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from bad_lines import every_fault, hopeless_faults, trial

# Each kind of line: its share of the jobs, and its faults for a seed.
LINES = {
    "every fault mixed": (0.6, every_fault),
    "one byte in 1,000 corrupted": (0.2, lambda seed: {"flip": 0.001}),
    "hopeless, or nearly": (0.19, hopeless_faults),
    "`flip=0.03&stale=1`": (0.01, lambda seed: {"flip": 0.03, "stale": 1}),
}


def main(jobs: int) -> int:
    failures, rows = 0, []
    for title, (share, faults_of) in LINES.items():
        trials = [trial(seed, faults_of(seed)) for seed in range(max(round(share * jobs), 1))]
        finished, wrong = sum(run.finished for run in trials), sum(run.wrong for run in trials)
        over = sum(run.seconds > run.limit for run in trials)
        longest, closest = max(run.seconds for run in trials), max(run.seconds / run.limit for run in trials)
        rows.append([title, len(trials), finished, wrong, over, f"{longest:,.0f} s", f"{closest:.0%}"])
        failures += wrong + over
    markdown(["line", "jobs", "finished", "wrong", "over the limit", "longest", "closest to its limit"], rows)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000))
