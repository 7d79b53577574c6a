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

from nibblemi.training.costs import PRICES, Cost, bill

PORTS = {"cortex-m": "qemu://stm32f405", "avr": "simavr://mega", "rv32": "qemu://rv32"}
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
    known = np.array([getattr(counted, f"known_{name}", 0) for counted, _ in measurements])
    measured = np.array([getattr(verification.measured, name) for _, verification in measurements])
    items = sorted({item for own in counts for item, count in own.items() if count})
    scales = np.maximum(measured, LEAST_BYTES)
    matrix = np.array([[own.get(item, 0) for item in items] for own in counts]) / scales[:, None]
    prices = nnls(matrix, (MARGINS[name] * measured - known) / scales)[0]
    return {item: round(price, 1) for item, price in zip(items, prices.tolist(), strict=True) if price >= 0.05}


def print_errors(port, measurements):
    for at, name in enumerate(Cost._fields):
        ratios = np.array([found.estimated[at] / max(found.measured[at], 1) for _, found in measurements])
        low, middle, high = np.quantile(ratios, [0, 0.5, 1])
        close = np.count_nonzero(abs(ratios - 1) <= 0.25)
        print(f"{port:18} {name:13} {low:.2f} to {high:.2f}, median {middle:.2f}; {close} of {len(ratios)} within 25%")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--models", type=int, help="for each CPU; by default 300, or 60 to check")
    arguments = parser.parse_args()
    seeds = np.arange(arguments.models or (60 if arguments.check else 300)) + CHECK_SEEDS * arguments.check
    prices = {}
    for cpu, port in PORTS.items():
        measurements = Parallel(-1, prefer="threads")(delayed(measure)(seed, port) for seed in seeds)
        if arguments.check:
            print_errors(port, measurements)
        else:
            prices[cpu] = {name: fit_prices(measurements, name) for name in Cost._fields}
    if prices:
        PRICES.write_text(json.dumps(prices, indent=1) + "\n")


if __name__ == "__main__":
    main()
