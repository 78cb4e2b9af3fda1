import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from apps.catalog.models import Picture, Place
from apps.core.storage import media
from apps.curation.jobs.history import undo_import
from apps.curation.models import IMPORT, Edit
from apps.imports.places.importer import import_places
from apps.imports.places.pictures import commons_name
from apps.jobs.progress import Progress
from tests.catalog.files import blank_png, picture, zipped
from tests.factories import run_jobs
from tests.imports.test_previews import URL, confirm

pytestmark = pytest.mark.django_db

SHEET = "name;Bild;Bildnachweis;Bildlizenz\nDom;dom.jpg;A. Huber;CC BY 4.0\nBurg;burg.jpg;;\n"
FILES = {"Fotos/DOM.JPG": picture(), "Fotos/burg.jpg": picture("blue", "PNG")}


@pytest.fixture
def load(tmp_path):
    def run(sheet=SHEET, files=FILES, credit="The town"):
        (path := tmp_path / "pictures.zip").write_bytes(zipped(files))
        import_places("a.csv", sheet.encode(), progress := Progress(), pictures=path, credit=credit)
        return progress

    return run


def credits():
    return dict(Picture.objects.values_list("place__name", "credit"))


@pytest.mark.parametrize(
    "cell",
    [
        "File:Süd seite; 1.jpg",
        "Datei:süd_seite;_1.jpg",
        "https://commons.wikimedia.org/wiki/File:S%C3%BCd_seite;_1.jpg?uselang=de",
        "http://commons.wikimedia.org/wiki/Special:FilePath/S%C3%BCd%20seite%3B%201.jpg?width=1280",
        "https://commons.m.wikimedia.org/w/index.php?title=File:Süd_seite;_1.jpg&oldid=1",
        "https://de.wikipedia.org/wiki/Dom#/media/Datei:Süd_seite;_1.jpg",
        "https://upload.wikimedia.org/wikipedia/commons/a/ab/Süd_seite;_1.jpg",
        "https://upload.wikimedia.org/wikipedia/commons/thumb/a/ab/Süd_seite;_1.jpg/500px-x.jpg",
    ],
)
def test_each_address_of_a_file_on_commons_gives_its_name(cell):
    assert commons_name(cell) == "Süd seite; 1.jpg"


@pytest.mark.parametrize(
    "cell",
    [
        *("dom.jpg", "Category:Dom", "File:a.jpg|File:b.jpg", "http://[", "file:///home/a.jpg"),
        "https://cms.example/wiki/File:A.jpg",
        "https://upload.wikimedia.org/wikipedia/en/a/ab/Not_free.jpg",
    ],
)
def test_nothing_else_is_on_commons(cell):
    assert commons_name(cell) == ""


@pytest.mark.parametrize("name", ["ციხე.jpg", "ßa.jpg"])
def test_a_letter_without_a_capital_stays(name):
    assert commons_name(f"File:{name}") == name


def test_a_zip_gives_each_row_its_picture_once(load):
    assert load().counts["pictures added"] == 2
    assert credits() == {"Dom": "A. Huber, CC BY 4.0", "Burg": "The town"}
    assert Picture.objects.get(place__name="Burg").image.name.endswith(".png")
    assert load().counts == {"unchanged": 2, "pictures unchanged": 2}
    assert len([*media.walk()]) == 2


def test_a_picture_is_found_by_a_path_an_address_a_list_or_its_places_id(load):
    sheet = (
        "source_id,name,image\n1,A,C:\\Fotos\\a\\1.jpg\n2,B,https://cms.example/b%201.jpg?v=2\n"
        '3,C,"c.jpg; d,e.jpg"\nS4,D,\n5,Café,\n6,F,1.jpg\n7,G,https://cms.example/g.jpg'
    )
    names = ["a/1.jpg", "b/1.jpg", "b 1.jpg", "c.jpg", "d,e.jpg", "s4.jpg", "cafe.jpg", "._c.jpg"]
    files = {name: picture((30 * i, 0, 0)) for i, name in enumerate(names)}
    notes = " ".join(load(sheet, files).notes)
    assert [p.place.name for p in Picture.objects.all()] == ["A", "B", "C", "C", "D", "Café"]
    assert "“1.jpg” fits several files" in notes
    assert "zip beside the sheet: https://cms.example/g.jpg." in notes
    assert "No row names these pictures: b/1.jpg." in notes


def test_a_later_zip_updates_only_what_no_curator_has_touched(load):
    sheet = "name\nDom\nBurg\nTor"
    load(sheet, {f"{name}.jpg": picture() for name in ("Dom", "Burg", "Tor")})
    dom, burg, _ = Picture.objects.all()
    dom.delete()
    burg.credit = "Mended"
    burg.save()
    newer = {f"{name}.jpg": picture("blue") for name in ("Dom", "Burg", "Tor")}
    counts = load(sheet, newer | {"dom.png": picture()}, "Newer").counts
    assert (counts["pictures left as a curator decided"], counts["pictures updated"]) == (3, 1)
    assert credits() == {"Burg": "Mended", "Tor": "Newer"}
    assert Picture.objects.get(place__name="Tor").image.read() == picture("blue")


@pytest.mark.parametrize(
    ("content", "credit", "cause"),
    [
        (picture(), "", "no credit"),
        (b"<svg/>", "Us", "damaged"),
        (blank_png(8000, 8000), "Us", "40 megapixels"),
    ],
    ids=["credit", "format", "pixels"],
)
def test_a_faulty_picture_is_reported_and_the_rest_go_on(load, content, credit, cause):
    (note,) = load(files=FILES | {"Fotos/burg.jpg": content}, credit=credit).notes
    assert note.startswith("Fotos/burg.jpg, for Burg:")
    assert cause in note
    assert [*credits()] == ["Dom"]


def test_the_command_takes_a_zip_beside_the_sheet_or_round_it(tmp_path):
    (sheet := tmp_path / "a.csv").write_text(SHEET)
    with pytest.raises(CommandError, match=r"a\.csv: it is damaged"):
        call_command("import_places", sheet, pictures=sheet)
    assert not Place.objects.exists()
    (both := tmp_path / "all.zip").write_bytes(zipped(FILES | {"a.csv": SHEET}))
    call_command("import_places", both)
    assert [*credits()] == ["Dom"]
    call_command("import_places", sheet, pictures=both, credit="The town")
    assert [*credits()] == ["Dom", "Burg"]


def test_the_admin_previews_pictures_and_an_undo_keeps_an_edited_one(admin_client, admin_user):
    files = {"b.zip": zipped(FILES), "a.csv": SHEET.encode(), "c.csv": b"name"}
    chosen = [[SimpleUploadedFile(*file) for file in files.items()] for _ in range(2)]
    assert "Choose one sheet" in admin_client.post(URL, {"file": chosen[0]}).text
    page = admin_client.post(URL, {"file": chosen[1][:2], "credit": "The town"}, follow=True)
    run_jobs()
    page = admin_client.get(page.redirect_chain[-1][0])
    assert "2 pictures added" in page.text
    assert not Picture.objects.exists()
    confirm(admin_client, page)
    Picture.objects.get(place__name="Burg").save()

    undo_import.function(Progress(), Edit.objects.get(kind=IMPORT).pk, admin_user.pk)
    assert [place.name for place in Place.objects.all()] == ["Burg"]
