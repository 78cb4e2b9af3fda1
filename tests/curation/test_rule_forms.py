import pytest

from apps.catalog.models import Genre, Musician
from apps.recommendations.models import Rule
from apps.tagging.models import Tag
from tests.factories import make_place, make_track
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db


@pytest.fixture
def targets():
    return {
        "track": make_track(composer="Bach", tags="Calm", genre="Jazz"),
        "musician": Musician.objects.get(),
        "genre": Genre.objects.get(name="Jazz"),
        "tag": Tag.objects.get(name="Calm"),
    }


def add(client, kind, **values):
    """Return the text of the page that follows."""
    data = {"kind": kind, "reason": "Ours", "position": 1} | {k: v.pk for k, v in values.items()}
    return client.post("/admin/recommendations/rule/add/", data, follow=True).text


@pytest.mark.parametrize("kind", ["pin", "ban"])
def test_a_second_identical_rule_is_refused(admin_client, targets, kind):
    add(admin_client, kind, track=targets["track"])
    assert "already here" in add(admin_client, kind, track=targets["track"])
    add(admin_client, kind, track=targets["track"], place=make_place())
    assert Rule.objects.count() == 2


@pytest.mark.parametrize("target", Rule.TARGETS)
def test_a_pin_of_a_banned_track_is_refused_where_the_ban_holds(admin_client, targets, target):
    here, there = make_place("Here"), make_place("There")
    add(admin_client, "ban", place=here, **{target: targets[target]})
    assert "A ban outranks this pin" in add(admin_client, "pin", place=here, track=targets["track"])
    add(admin_client, "pin", place=there, track=targets["track"])
    assert [pin.place for pin in Rule.objects.filter(kind="pin")] == [there]


def test_a_ban_names_the_pins_that_it_ends_and_they_can_still_be_reworded(admin_client, targets):
    add(admin_client, "pin", place=make_place("Here"), track=targets["track"])
    assert "outranks: Pin Air at Here" in add(admin_client, "ban", musician=targets["musician"])
    assert OpenPage(admin_client, Rule.objects.get(kind="pin")).save(reason="Other") is None


def test_a_tag_is_not_retired_from_under_its_bans(admin_client, targets):
    calm = targets["tag"]
    add(admin_client, "ban", tag=calm)
    refused = OpenPage(admin_client, calm).save(is_retired="on")
    assert "would end its pins and bans: Ban Calm everywhere" in refused.response.text

    Rule.objects.all().delete()
    assert refused.save() is None
    assert "is retired" in add(admin_client, "ban", tag=calm)
    assert not Rule.objects.exists()
