import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from django.db import connection, transaction

from apps.core import versioned_cache
from apps.core.arrays import Texts, map_arrays, write_arrays
from apps.core.models import ArrayFile, Revision
from apps.core.storage import media
from apps.core.versioned_cache import SharedArrays, renew, version, versioned

pytestmark = pytest.mark.django_db


class Numbers:
    """Stands for the catalogue. Each call of `process` gives what one process would hold."""

    def __init__(self):
        self.count, self.builds, self.is_large = 3, 0, True

    def build(self):
        self.builds += 1
        return {"numbers": np.arange(self.count)}

    def add(self):
        self.count += 1
        renew("numbers")

    def process(self, layout=1):
        def load(arrays):
            return len(arrays["numbers"])

        return SharedArrays("numbers", ["numbers"], self.build, load, lambda: self.is_large, layout)


@pytest.fixture
def may_lag(monkeypatch):
    monkeypatch.setattr(versioned_cache, "may_lag", event := threading.Event())
    return event


def test_a_result_is_kept_until_its_subject_is_renewed_for_good():
    readings = []
    read = versioned("ours")(lambda: readings.append(1) or len(readings))
    assert [read(), read()] == [1, 1]
    renew("theirs")
    with transaction.atomic():
        renew("ours")
        transaction.set_rollback(True)
    assert read() == 1
    renew("ours")
    assert (read(), Revision.objects.filter(subject="ours").count()) == (2, 1)


def test_a_long_transaction_holds_up_no_other_and_is_seen_when_it_commits():
    def in_another_process():
        with closing(connection):
            if connection.vendor == "postgresql":  # SQLite has one writer.
                renew("ours")
            return version("ours")

    before = version("ours")
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        renew("ours")
        meanwhile = pool.submit(in_another_process).result(10)
    assert version("ours") not in {before, meanwhile}


def test_web_processes_map_what_the_job_stored_and_never_build(may_lag):
    numbers = Numbers()
    job, web = numbers.process(), numbers.process()
    job.publish()
    job.publish()
    numbers.add()
    may_lag.set()
    assert (web.get(), web.get(), numbers.builds) == (3, 3, 1)
    job.publish()
    assert (web.get(), numbers.builds) == (4, 2)
    assert [file.name for file in media.walk()] == [ArrayFile.objects.get().file.name]


def test_a_job_never_reads_outdated_arrays_unless_it_asks_for_them(may_lag):
    numbers = Numbers()
    numbers.process().publish()
    numbers.add()
    assert numbers.process().get() == 4
    assert len(numbers.process().published()["numbers"]) == 3


def test_a_small_site_stores_nothing_and_never_lags(may_lag):
    numbers = Numbers()
    web = numbers.process()
    may_lag.set()
    web.publish()
    numbers.is_large = False
    web.publish()
    assert web.get() == 3
    numbers.add()
    assert (web.get(), list(media.walk())) == (4, [])


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"\x93NUMPY\1\0")])
def test_a_damaged_file_is_passed_over_and_stored_again(may_lag, damage):
    numbers = Numbers()
    numbers.process().publish()
    damage(Path(ArrayFile.objects.get().file.path))
    assert numbers.process().get() == 3
    numbers.process().publish()
    assert numbers.process().published()
    assert numbers.process(layout=2).published() is None


def test_arrays_come_back_aligned_and_read_only(tmp_path):
    arrays = {
        "odd": np.array([True, False, True]),
        "columns": np.asfortranarray(np.arange(6.0).reshape(2, 3)),
        "one": np.array(7),
        **Texts.pack(["Dvořák", "", "雨"]),
        "none": np.empty((0, 4), np.float32),
    }
    with (tmp_path / "arrays").open("wb") as file:
        write_arrays(file, arrays)
    mapped = map_arrays(tmp_path / "arrays")
    for name, array in arrays.items():
        np.testing.assert_array_equal(mapped[name], array, strict=True)
        assert mapped[name].flags.aligned
        assert not mapped[name].flags.writeable
    assert list(Texts(mapped)) == ["Dvořák", "", "雨"]
