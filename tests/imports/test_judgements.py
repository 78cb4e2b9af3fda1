import pytest

from apps.core.exceptions import ExpectedError
from apps.imports.judgements import import_judgements
from apps.jobs.progress import Progress
from apps.tagging.models import Judgement
from apps.tagging.profiles import profile_of
from tests.factories import make_place, make_track, tag_ids

pytestmark = pytest.mark.django_db

VOTES = "track,tagger,tag\nAir.mp3,ann,Calm\nAir.mp3,Ann,sad\nmusic/air.MP3,bo,Calm\nAir.mp3,cy,\n"


@pytest.fixture(autouse=True)
def track(db):
    return make_track("Air")


def load(text, **options):
    progress = Progress()
    import_judgements("votes.csv", text.encode(), progress, **options)
    return dict(progress.counts)


def answer(tagger):
    judgement = Judgement.objects.get(tagger=tagger)
    return judgement.offered, judgement.chosen


def test_rows_become_one_judgement_per_tagger_and_only_once(track):
    assert load(VOTES) == {"added": 3}
    assert answer("ann") == (tag_ids("Calm Sad"), tag_ids("Calm Sad"))
    assert answer("cy") == (tag_ids("Calm Sad"), [])
    assert [entry.tag.name for entry in profile_of(track)] == ["Calm"]
    assert load(VOTES) == {"unchanged": 3}


def test_the_words_offered_can_be_named():
    load(VOTES, offered="calm,Sad, Dark")
    assert answer("bo") == (tag_ids("Calm Sad Dark"), tag_ids("Calm"))


def test_a_later_sheet_replaces_only_the_words_that_it_offered():
    load(VOTES)
    assert load("track,tagger,tag\nAir.mp3,ann,Dark", offered="Dark,Sad") == {"updated": 1}
    assert answer("ann") == (tag_ids("Calm Sad Dark"), tag_ids("Calm Dark"))


def test_places_are_named_and_namesakes_need_their_id():
    first, second = make_place("Dom"), make_place("Dom")
    with pytest.raises(ExpectedError, match=f"row 2: .* ids: {first.pk}, {second.pk}"):
        load("place,tagger,tag\nDom,ann,Calm")
    load(f"place,tagger,tag\n{second.pk},ann,Calm")
    assert Judgement.objects.get().item == second


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Nope.mp3,di,Calm", "there is no track “Nope.mp3”"),
        ("Air.mp3,,Calm", "no tagger"),
        (",di,Calm", "either a track or a place"),
        ("Air.mp3,di,Groovy", "“Groovy” is not in the tag vocabulary"),
        ("Air.mp3,di,Dark", "not among the words offered"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(row, cause):
    with pytest.raises(ExpectedError, match=f"votes.csv, row 6: .*{cause}"):
        load(VOTES + row, offered="Calm,Sad")
    assert not Judgement.objects.exists()
