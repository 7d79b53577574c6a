"""Random tables, written by other libraries in every format and dialect, read back as the same values."""

import csv
import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat, wavfile
from sklearn.datasets import dump_svmlight_file

import nibblemi

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")]

NAMES = ["aX", "temp °C", "Größe", "light (lx)", "µT", "rpm"]
CLASSES = ["rest", "walk, slow", "arrêt", 'tap, "x"']


def random_table(random, whole=False, gaps=True):
    rows, width = random.integers(15, 60), random.integers(2, len(NAMES) + 1)
    scales, digits = (
        10.0 ** random.integers(1, 4, width),
        np.zeros(width, int) if whole else random.choice([0, 1, 2, 4], width),
    )
    values = np.column_stack([random.normal(0, s, rows).round(d) for s, d in zip(scales, digits, strict=True)])
    if gaps:
        values[:, 1:][random.random((rows, width - 1)) < 0.05] = np.nan
    return pd.DataFrame(values, columns=random.permutation(NAMES)[:width]).assign(label=random.choice(CLASSES, rows))


def delimited(table, random):
    separator = random.choice([",", ";", "\t", "|", " "])
    text = table.to_csv(
        index=False,
        sep=separator,
        decimal=random.choice([".", ","]),
        na_rep=random.choice(["NA", "?", "nan"] + [""] * (separator != " ")),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item(),
        lineterminator=random.choice(["\n", "\r\n", "\r"]),
    )
    return (random.choice(["", "Bench\n\n"]) + text).encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def saved(save):
    def writer(table, random):
        save(table, stream := io.BytesIO())
        return stream.getvalue()

    return writer


def arrays(table):
    names = np.array(table.columns[:-1], str)
    return {"X": table.iloc[:, :-1].to_numpy(), "y": np.array(table["label"], str), "feature_names": names}


def zipped(table, random):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for i, part in enumerate((table[:8], table[8:])):
            archive.writestr(f"parts/{i}.csv", part.to_csv(index=False))
    return stream.getvalue()


def json_lines(table, random):
    prefix = random.choice(["", "home/node1 ", "14:02:07.013 -> "])
    return "".join(f"{prefix}{line}\n" for line in table.to_json(orient="records", lines=True).splitlines())


def json_document(table, random):
    return table.to_json(orient=random.choice(["records", "split", "columns"]), indent=random.choice([0, 2]).item())


def edge_impulse(table, random):
    values = json.loads(table.to_json(orient="values"))
    return json.dumps(
        {"protected": {"ver": "v1"}, "payload": {"sensors": [{"name": n} for n in table], "values": values}}
    )


def arff(table, random):
    head = "".join(f"@attribute '{name}' {'string' if name == 'label' else 'numeric'}\n" for name in table)
    return f"@relation r\n{head}@data\n" + table.to_csv(index=False, header=False, na_rep="?", quotechar="'")


def labview(table, random):
    mark, end = random.choice([".", ","]), "***End_of_Header***\t\n"
    text = f"LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t{mark}\n{end}"
    for part in (table[:8], table[8:]):
        names = "\t".join(["X_Value", *table, "Comment"])
        text += f"\t\nChannels\t3\t\nSamples\t8\t8\n{end}{names}\n" + part.to_csv(sep="\t", decimal=mark, header=False)
    return text


FORMATS = {
    **{f"delimited{i}.csv": delimited for i in range(8)},
    "packed.csv.gz": lambda table, random: gzip.compress(delimited(table, random)),
    "serial.log": lambda table, _: "".join(
        f"14:02:07.013 -> {line}\n" for line in table.to_csv(index=False).splitlines()
    ),
    "a.zip": zipped,
    "a.jsonl": json_lines,
    "mqtt.txt": json_lines,
    "a.json": json_document,
    "impulse.json": edge_impulse,
    "a.arff": arff,
    "a.lvm": labview,
    "a.xlsx": saved(lambda table, stream: table.to_excel(stream, index=False)),
    "a.parquet": saved(pd.DataFrame.to_parquet),
    "a.mat": saved(lambda table, stream: savemat(stream, arrays(table))),
    "a.npz": saved(lambda table, stream: np.savez_compressed(stream, **arrays(table))),
    "a.npy": saved(
        lambda table, stream: np.save(stream, table.to_records(index=False, column_dtypes={"label": "U12"}))
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_random_table_reads_back_the_same(write, name):
    for seed in range(8):
        random = np.random.default_rng([seed, *name.encode()])
        table = random_table(random)
        data = nibblemi.read(write(FORMATS[name](table, random), name))
        assert (data.names, list(data.y)) == (list(table)[:-1], list(table["label"])), seed
        np.testing.assert_allclose(data.X, table.iloc[:, :-1], rtol=1e-14, err_msg=f"seed {seed}")


UNNAMED_FORMATS = {
    "a.wav": lambda X, stream: wavfile.write(stream, 8000, X.astype(np.int16)),
    "float.wav": lambda X, stream: wavfile.write(stream, 8000, X.astype(np.float32)),
    "a.npy": lambda X, stream: np.save(stream, X.astype(">i4")),
    "a.svm": lambda X, stream: dump_svmlight_file(X, np.zeros(len(X)), stream),
    "a.txt": lambda X, stream: np.savetxt(stream, X),
    "plotter.txt": lambda X, stream: np.savetxt(stream, X, ",".join(f"c{j}:%d" for j in range(X.shape[1]))),
}


@pytest.mark.parametrize("name", UNNAMED_FORMATS)
def test_random_samples_read_back_the_same(write, name):
    for seed in range(8):
        X = random_table(np.random.default_rng(seed), whole=True, gaps=False).iloc[:, :-1].to_numpy()
        path = write(saved(UNNAMED_FORMATS[name])(X, None), name)
        np.testing.assert_array_equal(nibblemi.read(path, "@file").X, X, f"seed {seed}")
