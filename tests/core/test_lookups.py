import pytest
from django.db import connection

from apps.catalog.models import Place
from apps.core.lookups import Among
from tests.factories import make_place

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("absent", [0, 1, 300_000])
@pytest.mark.parametrize("present", [0, 1, 2])
def test_any_number_of_ids_finds_their_rows(present, absent):
    ids = [make_place(name).pk for name in ("Mill", "Gate", "Well")]
    wanted = Among("pk", [*ids[:present], *range(2**40, 2**40 + absent)])
    found = Place.objects.order_by("pk").values_list("pk", flat=True)
    assert list(found.filter(wanted)) == ids[:present]
    assert list(found.exclude(wanted)) == ids[present:]


def test_the_ids_are_read_once_and_not_for_every_row():
    plan = Place.objects.filter(Among("pk", [3, 5])).explain()
    once = {"postgresql": "ANY ('{3,5}'::bigint[])", "sqlite": "LIST SUBQUERY"}
    assert once[connection.vendor] in plan
    assert "CORRELATED" not in plan
