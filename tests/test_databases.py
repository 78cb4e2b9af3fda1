"""What the code relies on, of either database."""

import time

import pytest
from django.db import OperationalError, connection, transaction

from apps.catalog.models import Musician, Place
from apps.core.outages import disk_is_full
from apps.core.transactions import locked
from apps.jobs import runner
from apps.jobs.models import Job, Status
from tests.databases import at_once
from tests.factories import make_place
from tests.jobs.test_runner import count_sheep

pytestmark = pytest.mark.django_db


def test_what_is_read_under_a_named_lock_is_true_until_it_commits():
    @locked("musicians")
    def add_if_new():
        if not Musician.objects.exists():
            time.sleep(0.05)
            Musician.objects.create(name="Bach")

    at_once(add_if_new)
    assert Musician.objects.count() == 1


def test_a_waiting_job_starts_only_after_the_change_that_asked_for_it():
    queued, roles = count_sheep.enqueue(), iter(["ask", "work"])

    def ask_or_work():
        if next(roles) == "ask":
            with transaction.atomic():
                asked = count_sheep.enqueue()
                time.sleep(0.3)
                return Job.objects.get(pk=asked.pk).status
        time.sleep(0.1)
        return runner.run_queued(queued.pk)

    assert Status.QUEUED in at_once(ask_or_work, threads=2)


def test_text_with_a_nul_is_stored_and_found():
    make_place("a\0b", edited=["c\0d", "e\\u0000", "f\\\0"])
    Musician.objects.bulk_create(Musician(name=name) for name in ["g\0", "h\0"])
    edited = Place.objects.get(name__contains="a\0").edited
    assert ([len(text) for text in edited], edited[1]) == ([3, 7, 3], "e\\u0000")
    assert Musician.objects.filter(name__in=["g\0"]).count() == 1


def test_a_column_takes_any_length_and_any_64_bit_number():
    make_place("x" * 1000, year=2**40)
    assert len(Place.objects.get(year=2**40).name) == 1000
    assert not Place.objects.filter(pk=2**70).exists()


def test_names_sort_by_code_point_and_are_found_in_any_case():
    names = ["=1", "007", "Müller", "Zelenka", "de Falla", "Éluard"]
    Musician.objects.bulk_create(Musician(name=name) for name in names)
    assert list(Musician.objects.values_list("name", flat=True)) == sorted(names)
    assert Musician.objects.get(name__icontains="müL").name == "Müller"


def test_a_full_database_is_known_for_one():
    with pytest.raises(OperationalError) as raised:
        fill_database()
    assert (disk_is_full(raised.value), disk_is_full(OperationalError("other"))) == (True, False)


def fill_database():
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA max_page_count = 1")
        make_place(description="x" * 10**7)
    else:
        connection.cursor().execute("DO $$ BEGIN RAISE disk_full; END $$")
