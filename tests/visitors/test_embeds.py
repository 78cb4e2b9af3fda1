import re

import pytest

from apps.catalog.models import Place, Rights, Track
from apps.core.models import SiteIdentity
from tests.guides.factories import make_introduction

pytestmark = pytest.mark.django_db


def heard(client, item):
    page = client.get(f"{item.get_absolute_url()}embed/").text
    return set(re.findall('data-title="(.+?)"', page))


@pytest.mark.parametrize("name", ["chapel", "walk"])
def test_an_embedded_player_obeys_rights_and_silence_at_once(client, town, name):
    item, calm = getattr(town, name), {"Hymn", "Psalm", "Lullaby"}
    assert "Hymn" in heard(client, item)
    Track.objects.filter(title="Hymn").update(rights=Rights.WITHHELD)
    assert heard(client, item) & {"Hymn", "Psalm"} == {"Psalm"}
    Place.objects.update(music_policy="silence")
    assert not heard(client, item) & calm
    assert "play no music here" in client.get(f"{item.get_absolute_url()}embed/").text


@pytest.mark.parametrize("name", ["chapel", "walk"])
def test_an_embedded_player_begins_with_the_introduction(client, town, name):
    spoken = make_introduction(town.chapel)
    for policy in ("automatic", "silence"):
        Place.objects.update(music_policy=policy)
        page = client.get(f"{getattr(town, name).get_absolute_url()}embed/").text
        assert re.findall('data-audio="(.+?)"', page)[0] == spoken.audio_path
        assert "place.js" in page


def test_only_the_player_may_be_framed(client, town):
    SiteIdentity.objects.create(pk=1, embed_origins="https://a.example\nhttps://*.b.example")
    path = town.chapel.get_absolute_url()
    for address, ancestors in [
        (f"{path}embed/", "'self' https://a.example https://*.b.example"),
        (path, "'none'"),
        ("/admin/login/", "'none'"),
    ]:
        response = client.get(address)
        assert f"frame-ancestors {ancestors}" in response["Content-Security-Policy"].split("; ")
        assert ("X-Frame-Options" in response) == (ancestors == "'none'")
