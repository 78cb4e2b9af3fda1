import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from apps.catalog.models import Credit, Musician
from apps.curation.jobs.history import undo_import
from apps.curation.models import Edit
from apps.knowledge.models import AddedFact
from apps.recommendations.jobs import rank
from tests.factories import make_place, make_track, run_jobs
from tests.knowledge.conftest import told

pytestmark = pytest.mark.django_db

HEADER = "musician,tie,place,city,note\n"
BACH, BAND = "Johann Sebastian Bach", "Die Bläser"


@pytest.fixture(autouse=True)
def catalogue():
    make_track("Air", BACH)
    make_track("Polka", performer=BAND)
    return [
        make_place("Old Church", city="Leipzig", country="DE"),
        make_place("Old Church", city="Wien", country="AT"),
        make_place("Prater", city="Vienna", country="AT"),
    ]


@pytest.fixture
def load(tmp_path):
    def load(text, *options, encoding="utf-8"):
        (path := tmp_path / "ties.csv").write_bytes(text.encode(encoding))
        call_command("import_ties", path, *options)

    return load


def test_ties_to_a_place_and_to_a_city_are_told_with_their_notes(load, catalogue):
    load(
        "Musiker;Bezug;Ort;Stadt;Note;Source\r\n"
        "Bach, Johann Sebastian;Worked here;old church;Leipzig;He led <its> choir, 100%.;Vita\r\n"
        "die blaser;formed_in;;Vienna;;\r\n;;;;;\r\n",
        encoding="cp1252",
    )
    run_jobs(rank)
    assert [told(place) for place in catalogue] == [
        {"Air": [f"{BACH} worked here. He led <its> choir, 100%."]},
        {"Polka": ["Die Bläser formed in Wien."]},
        {"Polka": ["Die Bläser formed in Vienna."]},
    ]
    Credit.objects.filter(track__title="Air").update(musician=Musician.objects.get(name=BAND))
    run_jobs(rank)
    assert (told(catalogue[0]), set(told(catalogue[1]))) == ({}, {"Polka", "Air"})


def test_a_place_may_be_named_after_a_musician(load, catalogue):
    load(f"{HEADER}{BACH},named after,Prater,,\n")
    run_jobs(rank)
    assert told(catalogue[2]) == {"Air": [f"This place bears the name of {BACH}."]}


def test_every_faulty_row_is_named_and_nothing_is_imported(load):
    make_place("Hall", city="Vienna", country="US")
    faults = {
        "Johan Sebastian Bach,born,Prater,,": f"Did you mean “{BACH}”",
        f"{BACH},sneezed,Prater,,": "“sneezed” is not a tie",
        f"{BACH},born,Old Church,,": "fits 2 places",
        f"{BACH},founded,Prater,,": "can mean two things",
        f"{BACH},buried,Prater,Leipzig,": "is in Vienna, not in Leipzig",
        f"{BACH},born,,,": "names no place or city",
        f"{BACH},born,,Vienna,": "Vienna in AT and in US",
        f"{BACH},named after,,Leipzig,": "only a place",
        f"{BACH},died,Prater,,{'x' * 301}": "longer than 300",
        f"{BACH},lived,Prater,,Twice": "row 2 has the same tie",
    }
    with pytest.raises(CommandError) as raised:
        load(HEADER + "\n".join([f"{BACH},lived,Prater,,Once", *faults]))
    for message in faults.values():
        assert message in str(raised.value)
    assert not AddedFact.objects.exists()


def test_a_second_import_mends_notes_but_not_a_curators(load, admin_client, capsys):
    sheet = f"{HEADER}{BACH},born; buried,Prater,,{{0}}\n{BACH},died,,Lepzig,\n"
    load(sheet.format("Old"), "--dry-run")
    assert not AddedFact.objects.exists()
    load(sheet.format("Old"))
    assert "check their spelling: Lepzig" in capsys.readouterr().err
    born = AddedFact.objects.get(relation="born in")
    fields = {"musician": born.musician_id, "relation": "born in", "place": born.place_id}
    url = reverse("admin:knowledge_addedfact_change", args=[born.pk])
    assert "not both" in admin_client.post(url, {**fields, "city": "Wien"}).text
    admin_client.post(url, {**fields, "public_note": "Mine"})

    def notes():
        return sorted(AddedFact.objects.values_list("public_note", flat=True))

    load(sheet.format("New"))
    load(sheet.format(""))
    assert notes() == ["", "Mine", "New"]
    load(sheet.format("New"), "--overwrite")
    assert notes() == ["", "New", "New"]


def test_the_admin_previews_imports_and_undoes(admin_client, admin_user, catalogue):
    url = reverse("admin:knowledge_addedfact_import")
    assert url in admin_client.get(reverse("admin:knowledge_addedfact_changelist")).text
    file = SimpleUploadedFile("ties.csv", f"{HEADER}{BACH},lived,Prater,,\n".encode())
    preview = admin_client.post(url, {"file": file})
    admin_client.post(url, {"confirmed": preview.context["confirmed"]})
    run_jobs()
    assert told(catalogue[2]) == {"Air": [f"{BACH} lived here."]}
    entry = Edit.objects.get(kind="import")
    assert (
        "Added facts"
        in admin_client.get(reverse("admin:curation_edit_change", args=[entry.pk])).text
    )
    undo_import.enqueue(edit_id=entry.pk, author_id=admin_user.pk)
    run_jobs()
    assert told(catalogue[2]) == {}
