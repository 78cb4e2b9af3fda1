"""The visitor's main path in Safari's engine. In tests, no page names another host."""

import pytest

from apps.recommendations.models import Feedback
from tests.asgi import give_tunes, serving
from tests.visitors.conftest import introduce
from tests.webkit import webkit

pytestmark = pytest.mark.once

ENTER = "\ue007"
IS_HEARD = "(a => !a.paused && a.currentTime > 0)(document.querySelector('.dock audio'))"


@pytest.fixture
def phone():
    with webkit() as browser:
        yield browser


def hear(phone, *titles):
    phone.wait_for_text(".dock .title", *titles)
    phone.wait_until(IS_HEARD)


def test_a_visitor_finds_a_place_listens_answers_and_walks_on_offline(town, tmp_path, phone):
    give_tunes(tmp_path)
    introduce(town.chapel, tmp_path)
    with serving() as url:
        phone.open(url)
        phone.type("[type=search]", f"emiles{ENTER}")
        phone.wait_for_text("#places h2", "1 place for")
        phone.follow("#places .places a")
        phone.wait_for_text("h1", "Chapel")
        phone.tap(".hero .toggle")
        hear(phone, "Hymn")
        assert phone.evaluate("document.querySelector('.introduction details').open")
        dock = phone.evaluate("getComputedStyle(document.querySelector('.dock')).backgroundColor")
        assert dock == "rgb(29, 24, 48)"
        phone.tap(".verdicts [value=yes]")
        phone.wait_for_text(".verdicts [role=status]", "Thank you")
        assert Feedback.objects.get().track.title == "Hymn"

        phone.follow(f'a[href="{town.walk.get_absolute_url()}"]')
        phone.tap(".saving summary")
        phone.wait_for_text(".saving .state", "Download this walk")
        phone.tap(".saving [name=save]")
        phone.wait_for_text(".saving summary", "Saved for offline use")

    phone.open(f"{url}{town.walk.get_absolute_url()}?scan")
    phone.tap("#start")
    phone.tap("#stop-1 .here")
    hear(phone, "Hymn", "Psalm", "Lullaby")
    phone.tap("#stop-2 .here")
    hear(phone, "Polka", "Galop")
    phone.tap("#stop-3 .here")
    hear(phone, "Dirge", "March")
    phone.wait_for_text("#walk-status", "This is the last")
