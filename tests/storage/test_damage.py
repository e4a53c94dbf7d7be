"""One flipped bit, anywhere in a result, changes nothing that is read from it or is reported."""

import random
import shutil

import numpy as np
import pytest

from frr.errors import DamagedFileError, InputError
from frr.representations.dump import read_view, view_names
from frr.representations.reduction import pool_traces, read_representations
from frr.storage.damage import suspicion_of
from frr.storage.files import sidecar
from frr.storage.fingerprints import read_stored
from frr.storage.hdf5 import open_hdf5
from frr.storage.records import checked_lines, read_header
from support.mishaps import flip_bit, flip_in_sums
from support.project import ROOT

CELL = "calibration/blocksworld/mystery-1"
DUMP = f"dumps/calibration/{CELL}/0000-0005.h5"


def from_dump(path):
    views = [read_view([path], name) for name in view_names(path)]
    traces = [[(t.puzzle, t.sample, t.thinking_end) for t in view.traces()] for view in views]
    return [vars(pool_traces(view)) for view in views], traces


READERS = {
    DUMP: from_dump,
    f"vectors/{CELL}.h5": lambda path: vars(read_representations(path)),
    f"scores/{CELL}/0000-0005.jsonl": lambda path: [*checked_lines(path, "scores")],
    "models/calibration.json": lambda path: read_header(path, "model")["about"],
}


def flips(path, count):
    """Half are in the first 4 KB, where the structure and the stamp are."""
    draws, bits = random.Random(path.name), 8 * path.stat().st_size
    return [draws.randrange(bits if n % 2 else min(bits, 8 * 4096)) for n in range(count)]


@pytest.mark.parametrize("name", READERS)
def test_no_flipped_bit_changes_a_result_in_silence(finished, tmp_path, name):
    path = shutil.copy(finished.results / name, tmp_path / name.rpartition("/")[2])
    expected, reported = (read_stored(path), READERS[name](path)), 0
    for bit in flips(path, 400):
        flip_bit(path, bit)
        try:
            np.testing.assert_equal((read_stored(path), READERS[name](path)), expected)
        except InputError as error:
            assert str(path) in str(error)
            with pytest.raises(InputError):  # So Snakemake's next start knows of it too.
                read_stored(path)
            reported += 1
        flip_bit(path, bit)
        assert read_stored(path) == expected[0] and not suspicion_of(path).exists()
    assert reported > 380


def test_damage_to_sums_costs_a_start_nothing_until_it_is_found(finished, tmp_path):
    flip_in_sums(path := shutil.copy(finished.results / DUMP, tmp_path / "dump.h5"))
    read_stored(path)
    for read in (from_dump, read_stored):
        with pytest.raises(DamagedFileError, match=r"dump\.h5 is damaged: depth/sums"):
            read(path)


def test_a_file_that_lost_its_seal_is_not_taken_for_an_old_one(finished, tmp_path):
    content = (finished.results / DUMP).read_bytes()
    (path := tmp_path / "dump.h5").write_bytes(content.rpartition(b"\nfrr seal")[0])
    with pytest.raises(DamagedFileError, match="is gone"), open_hdf5(path, "dump"):
        pass


@pytest.mark.parametrize("name", ["models/calibration.json", "tables/accuracy.csv"])
def test_damage_to_a_stamp_with_no_checksum_names_the_file(tmp_path, name):
    released = ROOT / "tests/data/released/69ec5f1/results/released"
    folder, _, name = name.partition("/")
    path = shutil.copytree(released / folder, tmp_path / folder) / name
    stamp, reported = sidecar(path) if path.suffix == ".csv" else path, 0
    for bit in flips(stamp, 400):
        flip_bit(stamp, bit)
        try:
            read_stored(path)
        except InputError as error:
            assert str(path) in str(error)
            reported += 1
        flip_bit(stamp, bit)
    assert reported > 100
