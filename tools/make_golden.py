"""Writes tests/core/golden.json, the vectors for docs/reference/arithmetic.md, from the MicroPython module."""

import json
import sys
from array import array
from pathlib import Path
from typing import Any

from nibblemi.support.saving import save

TESTS = Path(__file__).parent.parent / "tests"
TARGET = TESTS / "core/golden.json"
sys.path.insert(0, str(TESTS))
import oracle  # noqa: E402

WORDS = [1, 2, 3, 7, 255, 256, 257, 1000, 65535, 65536, 1234567, 2**31 - 1, 2**31, 0x9E3779B9, 2**32 - 1]
RATIOS = [(1, 1), (1, 2), (1, 3), (2, 3), (1, 255), (254, 255), (1, 65535), (12345, 1000000), (1, 2**32 - 1)]
LEVELS, CLASSES, ROWS = [3, 2, 0, 4, 2, 2], 3, 150
DEFAULTS = {"k": 5, "keep": [], "bits": 4, "relevance_bits": 4, "log_bits": 32}
JOBS: list[dict[str, Any]] = [
    {"layout": "pairs", "criterion": "mrmr", "overflow": "rescale", "bits": 16, "relevance_bits": 16},
    {"layout": "pairs", "criterion": "mim", "overflow": "rescale"},
    {"layout": "pairs", "criterion": "mrmr", "overflow": "halve", "log_bits": 4},
    {"layout": "pairs", "criterion": "miq", "overflow": "halve-cell", "bits": 5, "log_bits": 16},
    {"layout": "pairs", "criterion": "jmi", "overflow": "rescale", "relevance_bits": 7, "keep": [4]},
    {"layout": "replay", "criterion": "mrmr", "overflow": "rescale", "tile": 4, "partners": 2},
    {"layout": "replay", "criterion": "cmim", "overflow": "halve", "tile": 6, "partners": 3},
    {"layout": "sample", "criterion": "miq", "overflow": "rescale", "reservoir": 64},
    {"layout": "sample", "criterion": "cmim", "overflow": "halve-cell", "reservoir": 32},
]
# These also give what a node in the field shows.
FIELD_JOBS: list[dict[str, Any]] = [
    {"layout": "pairs", "criterion": "miq", "chance_last": True},
    {"layout": "sample", "criterion": "mrmr", "fit_margins": True, "reservoir": 32, "relevance_bits": 16},
    {"layout": "sample", "criterion": "jmi", "fit_margins": True, "reservoir": 64, "relevance_bits": 16},
    {"layout": "compact", "criterion": "mrmr", "commonest": [0, 1, 0, 3, 0, 1, 2], "chance_last": True},
    {"layout": "compact", "criterion": "mim", "commonest": [2, 0, 0, 1, 1, 0, 0], "relevance_bits": 16},
]
FIELD_DEFAULTS = DEFAULTS | {"levels": LEVELS, "classes": CLASSES, "overflow": "rescale", "seed": 1234567}
PREDICTED_ROWS, SAVE_NUMBER = 6, 7
CALIBRATION = FIELD_DEFAULTS | {"layout": "compact", "criterion": "mrmr", "calibration_rows": 16}
RAW_ROWS = 40


def hashed(value: int) -> int:
    word = array("I", [value])
    oracle.load("draws").hash_in_place(word, 0)
    return word[0]


def row(number: int) -> list[int]:
    """Codes, then the label. The third feature is dropped and the last is constant."""
    noise = hashed(number).to_bytes(4, "little")
    label = noise[0] % 5 % CLASSES
    first = label if noise[1] < 200 else noise[1] % 3
    return [first, int(first == 0) ^ (noise[2] < 40), 0, (label + noise[3] % 2) % 4, noise[3] >> 7, 1, label]


def raw_row(number: int) -> list[int]:
    """Samples that are spread out, have a few values, or are constant."""
    noise = hashed(number).to_bytes(4, "little")
    return [noise[0] * 200 - 30000, noise[1] % 3 - 1, 9, max(noise[2], 150), noise[3] >> 7, -5]


def result(selector: Any, rows: list[list[int]]) -> dict[str, Any]:
    def push_all() -> None:
        for *codes, label in rows:
            selector.push(codes, label)

    push_all()
    selector.rank(push_all)
    features = range(len(LEVELS))
    tables = []
    for feature in features:
        for partner in (None, *features[feature + 1 :]):
            found = selector.counts(feature, partner) or (partner and selector.counts(partner, feature))
            if found:
                tables.append({"feature": feature, "partner": partner, "exponent": found[1], "cells": found[0]})
    return {"picks": [list(pick[:4]) for pick in selector.ranking.picks()], "tables": tables}


def field_result(selector: Any, rows: list[list[int]]) -> dict[str, Any]:
    found = result(selector, rows)
    predictions = (selector.predict_codes(row[:-1]) for row in rows[:PREDICTED_ROWS])
    return found | {
        "by_chance": selector.by_chance,
        "predictions": [[label, round(margin * 1024)] for label, margin in predictions],
        "crowding": [selector.crowding(feature) for feature in range(len(LEVELS))],
        "saved": selector.save(SAVE_NUMBER).hex(),
    }


def calibration(typecode: str, raw_rows: list[list[int]]) -> dict[str, Any]:
    zeros = array(typecode, [0] * sum(levels - 1 for levels in LEVELS if levels))
    selector = oracle.load().Selector(**CALIBRATION, edges=zeros)
    for samples in raw_rows:
        selector.calibrate(samples)
    saved = selector.save(SAVE_NUMBER).hex()
    selector.end_calibration()
    return {
        "settings": CALIBRATION,
        "samples": {"h": "int16", "f": "float32"}[typecode],
        "edges": list(selector.edges),
        "saved_before": saved,
        "saved_after": selector.save(SAVE_NUMBER).hex(),
    }


def vectors() -> dict[str, Any]:
    logarithm, rows = oracle.load("logarithm").Logarithm, [row(number) for number in range(ROWS)]
    jobs = [{"levels": LEVELS, "classes": CLASSES, "seed": WORDS[-n]} | DEFAULTS | job for n, job in enumerate(JOBS)]
    field_jobs, raw_rows = [FIELD_DEFAULTS | job for job in FIELD_JOBS], [raw_row(n) for n in range(RAW_ROWS)]
    start, chance_limit = oracle.load().Selector, oracle.load("information").chance_limit
    return {
        "format": [
            "hashes: [x, hash(x)]. logs: [n, log(n)]. surprises: [log_bits, count, total, surprise(count, total)].",
            "rows: a code for each feature, then the label. Every job counts these rows.",
            "picks: [index, score, relevance, redundancy], in fixed point.",
            "tables: those held at the end, as the ranking sees them. A partner of null is the class.",
            "chance_limits: [df, limit]. field_jobs: as jobs, with the picks that are no better than chance.",
            "predictions: [label, margin] for the first rows. saved: the saved state in hexadecimal, with number 7.",
            "calibrations: the edges learned from raw_rows, and the saved state just before and after the end.",
        ],
        "hashes": [[word, hashed(word)] for word in (0, *WORDS)],
        "logs": [[word, logarithm(32).log(word)] for word in WORDS],
        "surprises": [
            [bits, count, total, logarithm(bits).surprise(count, logarithm(bits).log(total))]
            for bits in (4, 8, 11, 16, 31, 32)
            for count, total in RATIOS
        ],
        "rows": rows,
        "jobs": [{"settings": settings, **result(start(**settings), rows)} for settings in jobs],
        "chance_limits": [[freedom, chance_limit(freedom)] for freedom in (1, 2, 3, 9, 100, 254 * 254)],
        "field_jobs": [{"settings": settings, **field_result(start(**settings), rows)} for settings in field_jobs],
        "raw_rows": raw_rows,
        "calibrations": [calibration(typecode, raw_rows) for typecode in "hf"],
    }


def source() -> str:
    """An item to a line."""
    parts = (f' "{name}": [\n  ' + ",\n  ".join(map(json.dumps, items)) + "\n ]" for name, items in vectors().items())
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    save(TARGET, source())
