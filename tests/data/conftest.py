import pytest

from nibblemi.data import batched, column, formats, reading, table, windowed


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes under a name, in a fresh folder, and gives the path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def shrink_limits(monkeypatch):
    """Makes a few thousand rows count as large."""

    def shrink():
        for module, name, value in (
            (formats, "BLOCK_BYTES", 10_000),
            (formats.delimited, "MOST_BATCH_BYTES", 10_000),
            (column, "MEMORY_BYTES", 3000),
            (table, "JUDGED_ROWS", (500, 500)),
            (reading, "MOST_VALUES_HELD", 1000),
            (batched, "SAMPLE_ROWS", (600, 600)),
            (batched, "MOST_COLUMNS_WITH_EXTREMES", 0),
            (windowed, "BATCH_VALUES", 500),
        ):
            monkeypatch.setattr(module, name, value)

    return shrink
