"""The life of a node, as a list of all that can be seen of it. It runs under CPython and in the real interpreter."""

from array import array
from binascii import hexlify, unhexlify


def settings_of(case):
    settings = dict(case["settings"])
    if case["typecode"] != "B":
        settings["edges"] = array(case["typecode"], unhexlify(case["edges"]))
    return settings


def life(case, makers):
    """At each of the case's `cuts`, the state moves to a new node from the next of `makers`."""
    rows = [array(case["typecode"], unhexlify(row)) for row in case["rows"]]
    raw, seen = case["typecode"] != "B", []
    node = makers[0](**settings_of(case))
    if case["start"]:
        node.load(unhexlify(case["start"]))
    for number, row in enumerate(rows):
        if number in case["cuts"]:
            saved = node.save(number)
            makers = makers[1:] + makers[:1]
            node = makers[0](**settings_of(case))
            seen.append([node.load(saved), hexlify(saved).decode()])
        try:
            if number < case["unlabelled"]:
                node.calibrate(row)
            else:
                (node.push_samples if raw else node.push)(row, case["labels"][number])
        except ValueError:
            seen.append(["refused", number])
        except OverflowError:
            seen.append(["full", number])
        if number + 1 == case["unlabelled"]:
            node.end_calibration()
    return seen + [outcome(node, rows[:4], raw)]  # noqa: RUF005, since MicroPython cannot unpack in a list


def outcome(node, rows, raw):
    features = range(len(rows[0]))
    picks = [pick[0] for pick in node.rank()]
    predictions = [(node.predict if raw else node.predict_codes)(row) for row in rows if sum(node.class_rows)]
    return {
        "picks": picks,
        "by_chance": node.by_chance,
        "predictions": [[label, round(margin * 1024)] for label, margin in predictions],
        "crowding": [node.crowding(feature) for feature in features],
        "tables": [list(node.counts(picks[0], partner) or ()) for partner in [None] + list(features)],  # noqa: RUF005
        "saved": hexlify(node.save()).decode(),
    }
