"""Which stored place a row means."""

import csv
import io
import random

import pytest
from django.core.management import CommandError, call_command

from apps.catalog.models import Place
from apps.curation.jobs.history import undo_import
from apps.curation.models import Edit
from apps.imports import jobs, previews
from apps.imports.item_edits import AlreadyHereError, ApiClient, add_place
from apps.imports.places import identity
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from tests.catalog.files import feature, geojson
from tests.factories import make_place, run_jobs
from tests.imports.test_previews import URL, upload

pytestmark = pytest.mark.django_db

METRE = 1 / 111_195  # In degrees of latitude.
TOWN = [("Cathedral", 0), ("Old Mill", 150), ("Town Hall", 300), ("Harbour", 450)]


def load(data, name="places.csv", **options):
    progress = Progress()
    import_places(name, data.encode() if isinstance(data, str) else data, progress, **options)
    return dict(progress.counts)


def sheet(places, id_column=""):
    """Write (name, metres north) pairs, numbered from 1 if there is an id column."""
    lines = [f"{id_column or 'unused'},name,lat,lon"]
    for number, (name, north_m) in enumerate(places, 1):
        lines.append(f"{number},{name},{48 + north_m * METRE:.7f},16")
    return "\n".join(lines)


def stored():
    """Return the same pairs, in the order in which the places were added."""
    places = Place.objects.order_by("pk")
    return [(place.name, round((place.latitude - 48) / METRE)) for place in places]


def as_by_the_last_release():
    """0.2.0 kept no `id` column, nor which import added a place."""
    Place.objects.update(source_id="", import_batch=None)


@pytest.mark.parametrize("column", ["source_id", "id_no", "ID"])
@pytest.mark.parametrize("step", [1, -1])
def test_two_sheets_that_number_alike_stay_apart_in_any_order(column, step):
    sheets = [
        f"{column},name,lat,lon\n1,Galápagos Islands,-0.8,-91\n2,City of Quito,-0.2,-78.5",
        sheet(TOWN, column),
        sheet([("Brewery", 60), ("Puppet Theatre", 250)], column),
        f"{column},name\n1,Bandstand\n2,Lido",
    ][::step]
    assert [set(load(text)) for text in sheets] == [{"added"}] * 4
    before = list(Place.objects.values())
    assert [set(load(text)) for text in [*sheets, *reversed(sheets)]] == [{"unchanged"}] * 8
    assert list(Place.objects.values()) == before


def test_another_sheets_numbers_leave_the_world_heritage_list_alone(sample_data):
    unesco = (sample_data / "places" / "unesco-whc-2019.csv").read_bytes()
    load(unesco)
    assert load(sheet(TOWN, "source_id")) == {"added": 4}
    assert load(unesco) == {"unchanged": 1121}
    assert Place.objects.filter(source_id="1").count() == 2


def test_a_shared_iri_or_our_own_id_never_overwrites_an_unlike_place():
    load("qid,name,lat,lon,city\nQ1,Town Hall,48,16,Vienna")
    before = Place.objects.values().get()
    assert load("qid,name,lat,lon\nQ1,Harbour,54,10") == {"added": 1}
    assert load(f"id,name,lat,lon\n{before['id']},Town Hall,52,13") == {"added": 1}
    assert load(f"id,name,city\n{before['id']},Brewery,Graz") == {"added": 1}
    assert load("qid,name\nQ1,Lido") == {"left out": 1}
    assert Place.objects.values().get(pk=before["id"]) == before


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("column", ["", "ID", "source_id"])
@pytest.mark.parametrize(
    "newer",
    [
        [(name, north_m + 11) for name, north_m in TOWN],
        [(name, north_m + 300) for name, north_m in TOWN],
        [*TOWN[:1], ("Riverside Gallery", 150), *TOWN[2:]],
        [("Dom", 0), ("Alte Mühle", 150), ("Rathaus", 300), ("Hafen", 450)],
        [*TOWN[:1], ("Old Mill Museum", 161), *TOWN[2:]],
    ],
)
def test_a_newer_sheet_moves_and_renames_and_adds_no_twin(newer, column, is_old):
    make_place("Elsewhere").delete()  # Our ids are not the sheet's.
    load(sheet(TOWN, column))
    if is_old:
        as_by_the_last_release()
    assert set(load(sheet(newer, column))) <= {"updated", "unchanged"}
    assert stored() == newer
    assert load(sheet(newer, column)) == {"unchanged": 4}


@pytest.mark.parametrize(
    "row",
    [("Old Mill", 11), ("Old Mill", 400), ("The Old Mill Museum", 0), ("Riverside Gallery", 0)],
)
def test_a_sheet_of_one_row_moves_or_renames_too(row):
    load(sheet([("Old Mill", 0)]))
    assert (load(sheet([row])), stored()) == ({"updated": 1}, [row])


def test_a_renaming_is_reported():
    load(sheet(TOWN))
    import_places("a.csv", sheet([("Dom", 0), *TOWN[1:]]).encode(), progress := Progress())
    assert "Renamed: “Cathedral” to “Dom”." in progress.notes


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1,Dom\n2,Mill\n3,Town Hall\n4,Harbour", "1,Dom\n2,Mill\n3,Harbour"),
        ("1,Dom\n2,Mill\n3,Town Hall", "1,Dom\n2,Mill\n3,Brewery"),
        ("1,Dom,,,{0}\n2,Mill,,,{0}", "1,Lido,,,{0}\n2,Zoo,,,{0}"),
        ("1,Dom,48,16,{0}\n2,Mill,48.001,16,{0}", "1,Lido,48.003,16,{0}"),
        ("1,Dom,48,16\n2,Palace,48.01,16", "1,Dom Square Cafe,48.003,16\n2,Palace Inn,48.013,16"),
    ],
)
def test_a_source_id_turns_no_place_into_another(first, second):
    header, stock_text = "source_id,name,lat,lon,description\n", "No description is available yet."
    load(header + first.format(stock_text))
    before = list(Place.objects.order_by("pk").values())
    load(header + second.format(stock_text))
    assert list(Place.objects.order_by("pk").values())[: len(before)] == before


@pytest.mark.parametrize("column", ["ID", "Site ID", "Objekt-ID", "OBJECTID", "ref"])
def test_a_sheets_own_id_follows_a_place_that_is_moved_far_or_also_renamed(column):
    load(sheet(TOWN, column))
    newer = [*TOWN[:2], ("Riverside Gallery", 311), ("Harbour", 3000)]
    assert (load(sheet(newer, column)), stored()) == ({"unchanged": 2, "updated": 2}, newer)


def test_a_place_that_a_curator_moved_and_renamed_is_still_found():
    load(sheet([("Old Mill", 0)]))
    Place.objects.update(name="Ours", latitude=49, edited=["name", "latitude", "longitude"])
    assert load(sheet([("Old Mill", 11)])) == {"unchanged": 1}


def test_rows_that_were_numbered_afresh_keep_their_places():
    fountains = [("Fountain", 0), ("Fountain", 100), ("Fountain", 200)]
    load(sheet(fountains, "ID"))
    newer = [("Well", 900), *((name, north_m + 11) for name, north_m in fountains)]
    load(sheet(newer, "ID"))
    assert stored() == [*newer[1:], newer[0]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([("Gate 1", 0)], [("Gate 2", 0)]),
        ([("Hall A", 0), ("Shop", 90)], [("Hall B", 0), ("Shop", 90)]),
        ([("North Gate", 0)], [("South Gate", 20)]),
        ([("Coin Museum", 0)], [("Toy Museum", 0), ("Coin Museum", 0)]),
        ([("Fountain", 0)], [("Fountain", 12), ("Fountain", 0)]),
        ([("Fountain", 0), ("Fountain", 100)], [("Fountain", 50), ("Fountain", 150)]),
        ([("Town Hall", 0)], [("Town Hall", 5000)]),
    ],
)
def test_different_neighbours_stay_apart(first, second):
    load(sheet(first))
    load(sheet(second))
    assert stored()[: len(first)] == first
    assert sorted(stored()) == sorted({*first, *second})


@pytest.mark.parametrize("row", [("Gate 2", 0), ("Brewery", 25)])
def test_a_neighbour_with_the_same_number_in_another_sheet_overwrites_nothing(row):
    load(sheet([("Gate 1", 0)], "source_id"))
    load(sheet([row], "source_id"))
    assert stored() == [("Gate 1", 0), row]


def test_an_iri_is_one_however_it_is_written():
    make_place("Dom", latitude=48, longitude=16, iri="https://www.wikidata.org/wiki/Q1")
    assert load("qid,name,lat,lon\nQ1,Cathedral,48.0001,16") == {"updated": 1}


def test_two_museums_in_one_building_stay_apart_across_sheets():
    rows = ["1,Coin Museum,48,16,Coins of Rome", "1,Toy Museum,48,16,Dolls and trains"]
    for row in rows:
        assert load(f"no,name,lat,lon,description\n{row}") == {"added": 1}


def test_a_map_full_of_fountains_moves_each_by_itself():
    def fountains(shift_m):
        spots = [[16, 48 + (40 * n + shift_m) * METRE] for n in range(30)]
        upstairs = feature(spots[0], name="Fountain", description="Upstairs")
        return geojson(*(feature(spot, name="Fountain") for spot in spots), upstairs)

    load(fountains(0), "a.geojson")
    before = stored()
    assert load(fountains(11), "a.geojson") == {"updated": 31}
    assert stored() == [(name, north_m + 11) for name, north_m in before]


def test_a_place_is_moved_across_the_date_line():
    load("name,lat,lon\nMarker,-16.8,179.9999")
    assert load("name,lat,lon\nMarker,-16.8,-179.9999") == {"updated": 1}


def test_two_sheets_each_find_one_place_by_their_own_id():
    load("source_id,name,lat,lon\nA1,Dom,48,16")
    assert load("source_id,name,lat,lon\nB7,Dom,48,16") == {"unchanged": 1}
    assert load("source_id,name,lat,lon\nB7,Dom,48.002,16") == {"updated": 1}
    assert Place.objects.get().source_id == "A1"


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_rows_changes_no_match(seed):
    chance = random.Random(seed)
    names = ["Fountain", "Gate 1", "Gate 2", "Mill", "Old Mill", "Museum"]

    def some():
        return list({(chance.choice(names), 15 * chance.randrange(60)) for _ in range(25)})

    def matched(rows):
        changes = import_places("a.csv", sheet(rows).encode(), Progress(), dry_run=True)
        return {rows[change.row_number - 2]: change.item.pk for change in changes}

    load(sheet(sorted(some())))
    rows = sorted(some())
    assert matched(rows) == matched(chance.sample(rows, len(rows)))


def test_crowded_sheets_compare_each_row_with_few_places(monkeypatch):
    def crowd(word):
        return sheet([(f"{word}{'x' * (n % 20)} {'y' * (n // 20)}z", 0) for n in range(400)])

    load(crowd("Inn"))
    calls = []
    monkeypatch.setattr(identity, "resemble", lambda *names: bool(calls.append(names)))
    assert load(crowd("Pub")) == {"added": 400}
    assert len(calls) <= 20 * 400


def test_real_sheets_that_overlap_settle_after_one_import(sample_data):
    castles, unesco = (
        (sample_data / "places" / name).read_bytes()
        for name in ["castles.csv", "unesco-whc-2019.csv"]
    )
    load(castles)
    names = list(Place.objects.order_by("pk").values_list("name", flat=True))
    first, second = load(unesco), load(unesco)
    assert second == {"unchanged": 1121 - first["left out"], "left out": first["left out"]}
    assert list(Place.objects.order_by("pk").values_list("name", flat=True))[:2435] == names
    assert Place.objects.filter(name="Tower of London").count() == 1


def test_a_real_sheet_that_is_shifted_and_renamed_adds_nothing(sample_data):
    rows = list(csv.DictReader((sample_data / "places" / "castles.csv").open()))

    def written(change):
        text = io.StringIO()
        csv.writer(text).writerows([["name", "lat", "lon"], *map(change, range(500), rows)])
        return text.getvalue()

    def newer(n, row):
        shift, name = (0, f"Burg {'x' * n}"[:200]) if n % 10 == 0 else (n * METRE / 2, row["name"])
        return name, float(row["lat"]) + shift, row["lon"]

    load(written(lambda n, row: (row["name"], row["lat"], row["lon"])))
    assert load(written(newer)) == {"updated": 500}


DOUBTFUL = [("Riverside Gallery", 0), ("Harbour", 1200), ("Lido", 9000)]


@pytest.fixture
def doubtful():
    """Return a sheet whose first two rows may be places that are here."""
    load(sheet([("Old Mill", 0), ("Harbour", 300)]))
    return sheet(DOUBTFUL)


def test_a_command_leaves_out_a_doubtful_row_and_says_how_to_settle_it(doubtful, tmp_path, capsys):
    (path := tmp_path / "new.csv").write_text(doubtful)
    call_command("import_places", path)
    report = capsys.readouterr().err
    assert "row 2: “Riverside Gallery” may be “Old Mill”" in report
    assert "900 m away), and is left out" in report
    assert "--same 2 or --new 2" in report
    assert stored() == [("Old Mill", 0), ("Harbour", 300), ("Lido", 9000)]

    with pytest.raises(CommandError, match="both name 2"):
        call_command("import_places", path, "--same", "2", "--new", "2,3")
    call_command("import_places", path, "--same", "2", "--new", "all")
    assert stored() == [DOUBTFUL[0], ("Harbour", 300), DOUBTFUL[2], DOUBTFUL[1]]
    assert load(doubtful) == {"unchanged": 3}


def test_an_answer_is_remembered_until_its_import_is_undone(doubtful, admin_user):
    Place.objects.filter(name="Harbour").update(edited=["latitude", "longitude"])
    load(doubtful, answers={"all": "same"})
    assert load(doubtful) == {"unchanged": 3}
    undo_import.enqueue(edit_id=Edit.objects.filter(kind="import")[0].pk, author_id=admin_user.pk)
    run_jobs(undo_import)
    assert load(doubtful) == {"left out": 2, "added": 1}


def answer(client, page, **answers):
    sent = {f"answer-{key.removeprefix('row')}": value for key, value in answers.items()}
    reply = client.post(URL, {"confirmed": page.context["confirmed"], **sent})
    run_jobs(jobs.import_uploaded_sheet)
    return reply


def test_an_answer_whose_place_has_gone_overwrites_no_other(admin_client):
    load(sheet([("Mill", 0), ("Mill", 20)]))
    page, chosen = upload(admin_client, sheet([("Mill", 10)])), Place.objects.first()
    make_place("Mill", latitude=chosen.latitude, longitude=16)
    pk = chosen.pk
    chosen.delete()
    answer(admin_client, page, row2=pk)
    assert stored() == [("Mill", 20), ("Mill", 0)]


def test_two_rows_cannot_be_answered_with_one_place(admin_client):
    load(sheet([("Mill", 10)]))
    page, pk = upload(admin_client, sheet([("Mill", 0), ("Mill", 20)])), Place.objects.get().pk
    assert "both set to the same place" in answer(admin_client, page, row2=pk, row3=pk).text
    answer(admin_client, page, row2="new", row3=pk)
    assert stored() == [("Mill", 20), ("Mill", 0)]


def test_one_answer_settles_the_rows_that_a_preview_has_no_room_for(
    admin_client, doubtful, monkeypatch
):
    monkeypatch.setattr(previews, "MOST_NAMED", 1)
    page = upload(admin_client, doubtful)
    assert "The other 1 in doubt" in page.text
    answer(admin_client, page, row2="skip", all="same")
    assert stored() == [("Old Mill", 0), *DOUBTFUL[1:]]


def test_a_program_adds_no_twin_and_is_not_sent_to_an_unlike_place():
    def add(name, north_m, **fields):
        values = {"name": name, "latitude": 48 + north_m * METRE, "longitude": 16, **fields}
        return add_place(values, ApiClient("App", "abc"))

    mill = add("Old Mill", 0, source_id="1")
    for name, north_m in [("Old Mill", 11), ("Old Mill", 300), ("Old Mill Museum", 0)]:
        with pytest.raises(AlreadyHereError) as refusal:
            add(name, north_m)
        assert refusal.value.item == mill
    add("Harbour", 9000, source_id="1")
    add("Toy Museum", 0)
    add("Old Mill", 40, source_id="2")
    assert Place.objects.count() == 4
