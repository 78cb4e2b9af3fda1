import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.catalog.models import Place
from apps.curation.jobs.review import order_queue
from apps.curation.models import Edit
from apps.curation.review.queue import awaiting_review
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from apps.recommendations.models import Ranking
from apps.tagging.models import Decision, Prediction
from apps.tagging.profiles import kind_of
from apps.tagging.signals import predictions_changed
from tests.curation.review.pages import words
from tests.factories import decide, judge, make_place, make_track, predict, run_jobs, tag_ids

pytestmark = pytest.mark.django_db


def predicted(item, tags, probability=0.9):
    prediction = predict(item, tags)
    prediction.probabilities = dict.fromkeys(prediction.predicted, probability)
    prediction.save()
    return item


def queued(kind="track"):
    order_queue.function(Progress(), kind)
    return [str(question.item) for question in awaiting_review(kind)]


def post(client, item, action="save", yes="", no="", **data):
    data |= {f"tag-{pk}": "yes" for pk in tag_ids(yes)} | {f"tag-{pk}": "no" for pk in tag_ids(no)}
    url = reverse(f"review-{kind_of(item)}s")
    return client.post(url, {"item": item.pk, "action": action, **data}, follow=True)


def undo(client, item):
    page = client.get(reverse(f"review-{kind_of(item)}s"))
    return post(client, item, "undo", edit=page.context["last_answer"].pk)


def test_new_predictions_fill_the_queue_with_what_only_a_machine_says():
    predicted(make_track("Open"), "Calm Sad")
    predicted(make_track("Decided", tags="Calm"), "Calm")
    predicted(make_track("Speech", sound="speech"), "Calm")
    decide(make_track("Demo", is_demo=True), "Calm", source="demo")
    judged = predicted(make_track("Judged"), "Calm")
    judge(judged, "Calm"), judge(judged, "Calm")
    predictions_changed.send(None, place_ids=[], track_ids=None)
    run_jobs(order_queue)
    assert {str(question.item) for question in awaiting_review("track")} == {"Open", "Demo"}


def test_doubtful_tags_and_words_with_few_labels_come_first():
    for n in range(5):
        decide(make_track(f"Labelled {n}"), rejected="Calm")
    predicted(make_track("Sure"), "Dark", 0.95)
    predicted(make_track("Well-known word"), "Calm", 0.5)
    predicted(make_track("Doubtful"), "Sad", 0.5)
    assert queued() == ["Doubtful", "Well-known word", "Sure"]


def test_what_is_heard_comes_before_what_is_not():
    predicted(make_track("Unheard"), "Calm")
    heard = predicted(make_track("Heard"), "Sad")
    predicted(make_place("Draft", is_published=False), "Calm")
    place = predicted(make_place("Published"), "Sad")
    Ranking.objects.create(place=place, entries=[[heard.pk, 1, []]])
    assert queued() == ["Heard", "Unheard"]
    assert queued("place") == ["Published", "Draft"]


@pytest.mark.parametrize("make", [make_track, make_place])
def test_a_reviewer_answers_and_undoes(client_of, make):
    reviewer = client_of("reviewer")
    first, second = predicted(make("<b>A"), "Calm Sad", 0.5), predicted(make("B"), "Dark")
    kind = kind_of(first)
    queued(kind)
    assert "<b>A" not in reviewer.get(reverse(f"review-{kind}s")).text

    assert post(reviewer, first, yes="Calm", no="Sad").context["card"].item == second
    assert "Nothing to review" in post(reviewer, second, no="Dark").text
    assert (words(first), words(second), awaiting_review(kind).count()) == ("Calm", "", 0)
    assert {edit.author_name for edit in Edit.objects.all()} == {"reviewer"}

    assert undo(reviewer, second).context["card"].item == second
    assert undo(reviewer, first).context["card"].item == first
    first.refresh_from_db()
    assert (words(first), first.edited, Decision.objects.count()) == ("Calm Sad", [], 0)


def test_a_double_click_undoes_one_answer_and_never_somebody_elses(client_of, curator):
    reviewer = client_of("reviewer")
    track = predicted(make_track(), "Calm Sad")
    post(reviewer, track, no="Calm")
    answer = post(reviewer, track, no="Sad").context["last_answer"]
    post(curator, track, "undo", edit=answer.pk)
    assert words(track) == ""
    for _ in range(2):
        post(reviewer, track, "undo", edit=answer.pk)
    assert words(track) == "Sad"


def test_skipped_and_half_answered_items_wait_for_another_round(curator):
    first, second = predicted(make_track("A"), "Calm Sad"), predicted(make_track("B"), "Dark")
    queued()
    assert post(curator, first, yes="Calm").context["card"].item == second
    assert "You have skipped the rest" in post(curator, second, "skip", no="Dark").text
    card = post(curator, first, "restart").context["card"]
    assert ([tag.name for tag, _ in card.asked], words(second)) == (["Sad"], "Dark")


def test_a_rejected_tag_survives_new_predictions_and_imports(curator):
    import_places("p.csv", b"name\nDom", Progress())
    place = predicted(Place.objects.get(), "Sad")
    post(curator, place, no="Sad")
    Prediction.objects.all().delete()
    predicted(place, "Calm Sad", 0.99)
    import_places("p.csv", b"name,tags\nDom,Sad", Progress())
    queued("place")
    card = curator.get(reverse("review-places")).context["card"]
    assert ([tag.name for tag, _ in card.asked], words(place)) == (["Calm"], "Calm")


def test_an_item_settled_or_deleted_meanwhile_is_passed_over(curator):
    settled, gone, left = (predicted(make_track(title), "Calm") for title in "ABC")
    queued()
    decide(settled, "Calm")
    type(gone).objects.filter(pk=gone.pk).delete()
    page = post(curator, gone, yes="Calm")
    assert "was deleted" in page.text
    assert page.context["card"].item == left


def test_the_page_reads_only_the_head_of_the_queue(curator):
    def queries(titles):
        for title in titles:
            predicted(make_track(title, composer=title), "Calm Sad")
        queued()
        with CaptureQueriesContext(connection) as captured:
            curator.get(reverse("review-tracks"))
        return len(captured)

    assert queries("A") >= queries("BCDEFG")
    assert "TEMP B-TREE" not in awaiting_review("track").explain()
