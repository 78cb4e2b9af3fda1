import pytest
from django.core.management import call_command

from apps.catalog.models import Place, Track
from apps.curation.admin import place_actions
from apps.curation.jobs import place_edits
from apps.curation.models import Edit
from apps.curation.review.approvals import awaiting_listening
from apps.recommendations import listings
from apps.recommendations.models import Listing, Rule
from apps.recommendations.results import recommend
from tests.curation.review.pages import act, words
from tests.factories import make_place, make_track, run_jobs, tag_ids
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db
CASTLES = "/admin/catalog/place/?kind=castle"


@pytest.fixture(autouse=True)
def places():
    for title in ("Air", "Elegy"):
        make_track(title, f"Composer of {title}", tags="Calm", genre="Classical")
    places = [make_place(name, "Calm", kind="castle") for name in "ABC"]
    make_place("Other", "Calm")
    call_command("rank", "--all")
    return places


def castle(name, **fields):
    place = make_place(name, "Calm", kind="castle", **fields)
    call_command("rank", "--all")
    return place


class Confirmation(OpenPage):
    """The page that an action shows for all the castles."""

    def __init__(self, client, action):
        chosen = {"action": action, "select_across": 1, "index": 0, "_selected_action": 1}
        super().__init__(client, CASTLES, client.post(CASTLES, chosen, follow=True))
        self.text = self.response.text

    def confirm(self, **answers):
        return self.client.post(self.url, self.values | answers, follow=True).text


def names(**lookups):
    return "".join(Place.objects.filter(**lookups).values_list("name", flat=True))


def approved():
    return names(listing__approved_at__isnull=False)


def test_an_action_takes_the_places_that_were_counted_and_can_be_reverted(curator, places):
    page = Confirmation(curator, "unpublish")
    assert "Unpublish 3 places" in page.text
    make_place("Late", kind="castle")
    Place.objects.filter(name="B").update(kind="fort")
    places[2].delete()
    report = page.confirm()
    assert "2 places: changed" in report
    assert "1 place: deleted or merged" in report
    assert names(is_published=False) == names(edited=["is_published"]) == "AB"
    assert "2 places: already so" in page.confirm()

    act(curator, "revert_selected", list(Edit.objects.all()))
    assert names(is_published=False) == names(edited=["is_published"]) == ""
    assert "someone has decided" in page.confirm()
    assert names(is_published=False) == ""


def test_what_a_second_person_decided_stands_even_when_a_job_does_the_rest(
    curator, admin_client, places, monkeypatch
):
    monkeypatch.setattr(place_actions.BulkForm, "at_once", 2)
    page = Confirmation(curator, "set_policy")
    OpenPage(admin_client, places[0]).save(music_policy="approved_only")
    assert "is working through 3 places" in page.confirm(music_policy="instrumental")
    OpenPage(admin_client, places[1]).save(music_policy="silence")
    OpenPage(admin_client, places[2]).save(style="Gothic")
    run_jobs(place_edits.edit_places)
    assert names(music_policy="instrumental") == "C"


def test_tags_are_added_and_removed_and_the_rest_stay(curator, admin_client, places):
    page = Confirmation(curator, "tag")
    assert "Choose a tag" in page.confirm()
    assert "not both" in page.confirm(add=tag_ids("Sad"), remove=tag_ids("Sad"))
    OpenPage(admin_client, places[0]).save(tags=tag_ids("Calm Dark"))
    OpenPage(admin_client, places[1]).save(tags=tag_ids("Calm Warm"))
    page.confirm(add=tag_ids("Sad"), remove=tag_ids("Calm Dark"))
    assert [words(place) for place in places] == ["Calm Dark", "Sad Warm", "Sad"]
    act(curator, "revert_selected", list(Edit.objects.filter(reason="bulk")))
    assert [words(place) for place in places] == ["Calm Dark", "Calm Warm", "Calm"]


@pytest.mark.parametrize(
    ("action", "answer"),
    [
        ("set_policy", {"music_policy": "instrumental"}),
        ("set_sensitivity", {"sensitivity": "none"}),
    ],
)
def test_protection_is_loosened_only_where_it_was_counted_and_asked_for(curator, action, answer):
    castle("M", suggested_sensitivity="remembrance")
    make_place("Unchecked", kind="castle", suggested_sensitivity="")
    page = Confirmation(curator, action)
    assert "Places of remembrance among them: 1." in page.text
    Place.objects.filter(name="A").update(suggested_sensitivity="remembrance")
    assert "2 places: left protected" in page.confirm(**answer)
    assert names(**answer) == "BC"
    page.confirm(**answer, loosen="on")
    assert names(**answer) == "BCM"


def test_silence_needs_no_second_yes_and_holds_at_once(curator, places):
    castle("M", sensitivity="remembrance")
    Confirmation(curator, "set_policy").confirm(music_policy="silence")
    assert names(music_policy="silence") == "ABCM"
    assert recommend(places[0]).results == []
    page = Confirmation(curator, "set_policy")
    assert "Others that are kept in silence: 3." in page.text
    page.confirm(music_policy="default")
    assert names(music_policy="silence") == "ABCM"


def test_approval_leaves_what_nobody_has_heard_or_seen(curator, admin_user, places):
    listings.approve(places[0], admin_user)
    Rule.objects.create(kind="pin", place=places[0], track_id=places[0].listing.latest_ids[1])
    castle("H", music_policy="approved_only")
    castle("M", suggested_sensitivity="remembrance")
    castle("S", music_policy="silence")
    castle("T")
    page = Confirmation(curator, "approve")
    assert "Approve the lists of 4 places" in page.text
    Rule.objects.create(kind="ban", place=places[1], track=Track.objects.first())
    Place.objects.filter(name="T").update(suggested_sensitivity="remembrance")

    report = page.confirm()
    assert "3 places: left for you to listen to" in report
    assert "1 place: left, as their list has changed" in report
    assert approved() == "AC"
    assert [place.name for place in awaiting_listening()] == ["M", "T", "H", "A"]
    page.confirm(release="on")
    assert approved() == "ACH"
    act(curator, "revert_selected", list(Edit.objects.all()))
    assert approved() == "A"


def test_a_list_approved_in_bulk_stops_when_its_place_proves_to_be_a_memorial(curator, places):
    Confirmation(curator, "approve").confirm()
    heard = ",".join(map(str, Listing.objects.get(place=places[2]).served_ids))
    curator.post(f"/admin/catalog/place/{places[2].pk}/approval/", {"approve": heard})
    OpenPage(curator, places[0]).save(sensitivity="remembrance")
    assert approved() == "BC"
    Place.objects.update(suggested_sensitivity="remembrance")
    assert approved() == "C"


def test_new_tracks_at_a_memorial_are_not_accepted_from_the_table(curator, admin_user, places):
    memorial = castle("M", sensitivity="remembrance")
    for place in (places[0], memorial):
        listings.approve(place, admin_user)
    make_track("Dirge", "Another", tags="Calm", genre="Classical")
    call_command("rank", "--all")
    page = OpenPage(curator, "/admin/recommendations/listing/")
    shown = {name: value for name, value in page.values.items() if name.startswith("latest-")}
    act(curator, "accept", list(Listing.objects.exclude(approved_at=None)), **shown)
    assert names(listing__needs_review=True) == "M"


def test_a_page_that_is_not_ours_changes_nothing(curator):
    assert "no longer valid" in Confirmation(curator, "unpublish").confirm(counted="1,2,3")
    assert names(is_published=False) == ""


def test_a_reviewer_is_offered_no_action(client_of):
    assert client_of("reviewer").get(CASTLES).context["action_form"] is None
