"""Finds the prices behind `train`'s estimates of cost, by building and running random models in the emulators.

    python tools/fit_costs.py            writes host/nibblemi/training/costs.json
    python tools/fit_costs.py --check    only compares the estimates with other random models

Run it after a change to the library's window or model functions, or to the templates that call them.
"""

import argparse
import json

import numpy as np
from joblib import Parallel, delayed
from random_models import random_model, replay
from scipy.optimize import nnls
from suites import markdown

from nibblemi.training.bill import KNOWN, bill
from nibblemi.training.costs import CPUS, PRICES, Cost

# An estimate that is too low breaks a budget, and one that is too high only wastes a little of it.
MARGINS = {"instructions": 1.04, "ram": 1.02, "flash": 1.04}
# Smaller figures would outweigh all others in relative errors.
LEAST_BYTES = 16
CHECK_SEEDS = 1_000_000


def measure(seed, port):
    random = np.random.default_rng(seed)
    model = random_model(random)
    verification = replay(model, port)
    assert verification.agreed == verification.replayed, (seed, port)
    return bill(model), verification


def fit_prices(measurements, name):
    """Least squares on relative errors, with no price below zero."""
    counts = [getattr(counted, name) for counted, _ in measurements]
    known = np.array([own.get(KNOWN, 0) for own in counts])
    measured = np.array([getattr(verification.measured, name) for _, verification in measurements])
    items = sorted({item for own in counts for item, count in own.items() if count} - {KNOWN})
    scales = np.maximum(measured, LEAST_BYTES)
    matrix = np.array([[own.get(item, 0) for item in items] for own in counts]) / scales[:, None]
    prices = nnls(matrix, (MARGINS[name] * measured - known) / scales)[0]
    found = zip(items, prices.tolist(), strict=True)
    return {KNOWN: 1} | {item: round(price, 1) for item, price in found if price >= 0.05}


def close_estimates(measurements):
    """For each cost, how many of them are within a quarter."""
    ratios = np.array([np.divide(found.estimated, np.maximum(found.measured, 1)) for _, found in measurements])
    return [f"{count} of {len(ratios)}" for count in np.count_nonzero(abs(ratios - 1) <= 0.25, axis=0)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--models", type=int, help="for each CPU; by default 600, or 60 to check")
    arguments = parser.parse_args()
    seeds = np.arange(arguments.models or (60 if arguments.check else 600)) + CHECK_SEEDS * arguments.check
    measured = {
        name: Parallel(-1, prefer="threads")(delayed(measure)(seed, cpu.port) for seed in seeds)
        for name, cpu in CPUS.items()
    }
    if arguments.check:
        rows = ([f"`{CPUS[cpu].port}`", *close_estimates(own)] for cpu, own in measured.items())
        markdown(["port", "instructions", "RAM", "flash"], rows)
    else:
        prices = {cpu: {name: fit_prices(own, name) for name in Cost._fields} for cpu, own in measured.items()}
        PRICES.write_text(json.dumps(prices, indent=1) + "\n")


if __name__ == "__main__":
    main()
