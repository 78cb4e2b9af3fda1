from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from placemusic.supervisor import tidy


@pytest.mark.filterwarnings("ignore:The ``noload`` loader strategy")  # In kombu's broker.
def test_tidying_deletes_the_sessions_that_have_ended(db):
    for key, hours in [("ended", -1), ("live", 1)]:
        Session.objects.create(pk=key, expire_date=timezone.now() + timedelta(hours=hours))
    tidy()
    assert Session.objects.get().pk == "live"
