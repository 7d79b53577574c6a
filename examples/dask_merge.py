"""Ranks a table that is too large for one process: each partition is counted by a node, and the nodes are merged.

python examples/dask_merge.py 'logs/*.csv' label
"""

import copy
import sys

import dask
import dask.dataframe as dd
import pandas as pd

import nibblemi

ROWS_FOR_EDGES = 100_000


def counted(empty: nibblemi.Node, part: pd.DataFrame, label: str) -> nibblemi.Node:
    return copy.copy(empty).push(part.drop(columns=label), part[label])


def rank_partitions(table: dd.DataFrame, label: str) -> nibblemi.Ranking:
    # All the nodes need the same edges, so those come from a sample of the whole table.
    rows, classes = dask.compute(table.shape[0], table[label].unique())
    sample = table.sample(frac=min(1.0, ROWS_FOR_EDGES / rows), random_state=0).compute()
    empty = nibblemi.Node.from_data(sample.drop(columns=label), sample[label], classes=sorted(classes))
    nodes = [dask.delayed(counted)(empty, part, label) for part in table.to_delayed()]
    return dask.delayed(nibblemi.merge)(nodes).compute().rank()


if __name__ == "__main__":
    ranking = rank_partitions(dd.read_csv(sys.argv[1]), sys.argv[2])
    for name, score in zip(ranking.names, ranking.scores, strict=True):
        print(f"{score:8.4f}  {name}")
