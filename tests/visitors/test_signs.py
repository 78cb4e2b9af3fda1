import re

import pytest
import segno

from apps.catalog.models import Place
from apps.core.models import SiteIdentity

pytestmark = pytest.mark.django_db

WARNING = "works only on this computer"


def encodes(page, url):
    drawing = re.search(r' d="[^"]+"', segno.make_qr(f"{url}?scan", error="q").svg_inline())[0]
    return drawing in page


def test_a_sign_leads_to_the_public_address(client, town, settings):
    settings.PUBLIC_URL = "https://music.example.org"
    path = town.chapel.get_absolute_url()
    page = client.get(path + "sign/", HTTP_HOST="localhost").text
    assert encodes(page, "https://music.example.org" + path)
    assert WARNING not in page


@pytest.mark.parametrize(
    ("host", "warns"),
    [("localhost:8000", True), ("127.0.0.1", True), ("[::1]:8000", True), ("testserver", False)],
)
def test_without_one_it_takes_the_requests_host(client, town, host, warns):
    path = town.chapel.get_absolute_url()
    page = client.get(path + "sign/", HTTP_HOST=host).text
    assert encodes(page, f"http://{host}{path}")
    assert (WARNING in page) == warns


def test_a_walk_has_a_sign_of_its_own_and_one_for_each_published_stop(client, town):
    Place.objects.filter(pk=town.fair.pk).update(is_published=False)
    page = client.get(town.walk.get_absolute_url() + "signs/").text
    shown = [town.walk, town.chapel, town.fair, town.keep]
    signed = [encodes(page, "http://testserver" + item.get_absolute_url()) for item in shown]
    assert signed == [True, True, False, True]
    assert "Up the hill · Stop 2" in page


def test_a_curator_chooses_a_signs_languages(client, town):
    town.chapel.name_ja = "聖エミール礼拝堂"
    town.chapel.save()
    SiteIdentity.objects.create(pk=1, main_language="de", languages=["en", "ja"])
    path = town.chapel.get_absolute_url() + "sign/?lang=en"
    usual = client.get(path).text
    assert ('<article class="sign" lang="de"' in usual, "Scan to" in usual) == (True, False)
    chosen = client.get(f"{path}&languages=ja&languages=en&languages=fr").text
    assert '<article class="sign" lang="en-gb"' in chosen
    assert '<li lang="ja"><strong>聖エミール礼拝堂</strong> · ' in chosen
    assert 'lang="fr"' not in chosen
