from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.management import call_command
from django.db.models import F
from django.test import Client

pytestmark = pytest.mark.usefixtures("admin_user")


def log_in(address, password="password", username="admin"):
    data = {"username": username, "password": password}
    return Client(REMOTE_ADDR=address).post("/admin/login/", data)


@pytest.fixture
def guessed(admin_user):
    return [log_in("192.0.2.1", f"guess {number}") for number in range(10)]


def test_ten_wrong_passwords_lock_one_address_out_and_no_other(guessed):
    assert [response.status_code for response in guessed] == [200] * 9 + [429]
    locked = log_in("192.0.2.1")
    assert (locked.status_code, locked["Retry-After"]) == (429, "900")
    assert "for 15 minutes" in locked.text
    assert log_in("192.0.2.2").status_code == 302


def test_trying_other_names_or_a_households_other_addresses_does_not_help():
    for number in range(10):
        log_in(f"2001:db8::{number}", username=f"user{number}")
    assert log_in("2001:db8::ff").status_code == 429


def test_the_lock_ends_by_itself_and_its_record_goes(guessed):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert log_in("192.0.2.1").status_code == 302
    assert not AccessAttempt.objects.exists()


def test_an_operator_can_lift_the_lock(guessed):
    call_command("axes_reset")
    assert log_in("192.0.2.1").status_code == 302


def test_no_address_or_password_is_stored_or_logged(caplog):
    log_in("192.0.2.1", "guess")
    kept = f"{AccessAttempt.objects.values().get()} {caplog.text}"
    assert "192.0.2.1" not in kept
    assert "guess" not in kept
