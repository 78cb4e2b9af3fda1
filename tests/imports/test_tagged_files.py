"""Music as it is really tagged."""

import io
from itertools import permutations

import pytest
from django.urls import reverse
from PIL import Image

from apps.backups.inventory import files_of_site
from apps.catalog.audio.metadata import content_hash, probe
from apps.catalog.models import Genre, Musician, OtherGenre, Sound, Track
from apps.curation.history.undo import Undo
from apps.curation.merges.musicians import merge_musicians
from apps.curation.models import Edit
from apps.imports.credits import Musicians
from apps.imports.item_edits import ApiClient, add_track, change_track
from apps.imports.tracks.importer import import_tracks
from apps.jobs.progress import Progress
from apps.search.results import search_musicians
from tests.catalog.files import zipped
from tests.catalog.recordings import record, retag
from tests.curation.review.pages import act, edit, revert
from tests.factories import make_track
from tests.imports.test_sheet_decisions import export, load

pytestmark = [pytest.mark.django_db, pytest.mark.once]

BACH = "Johann Sebastian Bach"
BY = "https://creativecommons.org/licenses/by/4.0/"
IDS = [f"{digit * 8}-0000-4000-8000-{digit * 12}" for digit in "abc"]


def bring(path, **options):
    import_tracks(path, progress := Progress(), **options)
    return progress


def tagged(folder, name, seed=0, **tags):
    suffix = name.rpartition(".")[2]
    return retag(record(folder / f".plain/a.{suffix}", seed, seconds=1), folder / name, **tags)


def with_id3(path, **frames):
    """Write an MP3 with an ID3v2.4 tag of these frames, which FFmpeg cannot."""

    def sized(data):
        return bytes(len(data) >> shift & 127 for shift in (21, 14, 7, 0))

    sound = record(path.parent / ".plain/a.plain.mp3", seconds=1).read_bytes()
    body = b"".join(name.encode() + sized(data) + b"\0\0" + data for name, data in frames.items())
    path.write_bytes(b"ID3\4\0\0" + sized(body) + body + sound[sound.index(b"\xff\xfb") :])
    return path


def described(**lookup):
    track = Track.objects.with_credits().get(**lookup)
    return track.musician_names, track.genre_names


def test_the_sample_cases(sample_data):
    bring(sample_data / "cases/audio")
    bring(sample_data / "cases/retagged")
    assert {track.title: track.musician_names for track in Track.objects.all()} == {
        **{title: [BACH] for title in ("B1", "B2", "B3")},
        "Feat": ["Louis Armstrong", "Ella Fitzgerald"],
        "Author": ["X6"],
        "Unk": [],
        "Genres": ["X1"],
        "Wcop": ["X3"],
        "NonCommercial": ["X4"],
        "Morning Mood": ["Edvard Grieg"],
        "cut-short": [],
    }
    assert (Track.objects.count(), Musician.objects.get(name=BACH).born) == (11, 1685)
    assert Track.objects.get(title="cut-short").sound == Sound.CUT_SHORT
    assert described(title="Genres")[1] == ["Jazz", "Folk"]
    claims = Track.objects.with_unconfirmed_licence().values_list("title", "claimed_licence")
    assert dict(claims) == {"Wcop": "CC BY 4.0", "NonCommercial": "CC BY-NC-ND 4.0"}
    assert not Track.objects.cleared().exists()


@pytest.mark.parametrize("suffix", ["mp3", "flac", "opus", "m4a", "wav", "webm", "wv"])
def test_every_format_is_read_alike(tmp_path, suffix):
    tags = {"artist": "Lee, Ann ft. AC/DC", "genre": "Jazz/Fado", "date": "1959-08-17"}
    bring(tagged(tmp_path, f"07 Air.{suffix}", **tags, album="Blue", copyright=f"2009 Ann, {BY}"))
    assert described(title="Air") == (["Ann Lee", "AC/DC"], ["Jazz", "Fado"])
    values = Track.objects.values_list("album", "year", "claimed_licence").get()
    assert values == ("Blue", 1959, "CC BY 4.0")


def test_picards_frames_are_read_in_an_import_and_by_the_api(tmp_path):
    path = with_id3(
        tmp_path / "a.mp3",
        TPE1=b"\3Ann Lee & Bo\0Ann Lee\0Bo",
        TCON=b"\x038\0Folk",
        TSRC=b"\3gb-aye-69-00531",
        TXXX=f"\3MusicBrainz Artist Id\0{IDS[0]}\0{IDS[1]}".encode(),
        UFID=f"http://musicbrainz.org\0{IDS[2]}".encode(),
        WCOP=BY.encode(),
    )
    by_api = lambda path: add_track(probe(path, content_hash(path)), {}, ApiClient("App", "x"))  # noqa: E731
    for add in (bring, by_api):
        Musician.objects.update(musicbrainz_id="")
        Musician.objects.get_or_create(name="Bo")
        add(path)
        assert described() == (["Ann Lee", "Bo"], ["Jazz", "Folk"])
        assert [musician.musicbrainz_id for musician in Musician.objects.all()] == IDS[:2]
        values = Track.objects.values_list("isrc", "musicbrainz_id", "claimed_licence", "edited")
        assert values.get() == ("GBAYE6900531", IDS[2], "CC BY 4.0", [])
        Track.objects.all().delete()


def test_a_cover_is_bare_and_shares_its_tracks_fate(
    tmp_path, client, admin_client, django_capture_on_commit_callbacks
):
    exif, picture = Image.Exif(), io.BytesIO()
    exif[0x013B] = "A private person"
    Image.new("RGB", (1200, 900)).save(picture, "JPEG", exif=exif, comment="A private note")
    bring(with_id3(tmp_path / "a.mp3", APIC=b"\0image/jpeg\0\3\0" + picture.getvalue()))
    track = Track.objects.get()
    stored = track.cover.read()
    track.cover.close()
    assert (Image.open(io.BytesIO(stored)).size, b"private" in stored) == ((600, 450), False)
    assert track.cover.name in files_of_site()

    page = reverse("track", args=[track.pk])
    assert track.cover_path in admin_client.get(f"/admin/catalog/track/{track.pk}/change/").text
    assert track.cover_path not in client.get(page).text
    assert client.get(track.cover_path).status_code == 404
    Track.objects.update(rights="cleared")
    assert track.cover_path in client.get(page).text

    with django_capture_on_commit_callbacks(execute=True):
        Track.objects.all().delete()
    assert not track.cover.storage.exists(track.cover.name)


def test_covers_come_from_other_formats_and_a_damaged_one_stops_nothing(tmp_path):
    tagged(tmp_path, "b.flac", cover=True)
    tagged(tmp_path, "c.m4a", cover=True)
    with_id3(tmp_path / "a.mp3", APIC=b"\0image/png\0\3\0no picture")
    bring(tmp_path)
    assert [bool(track.cover) for track in Track.objects.all()] == [False, True, True]


def test_a_removed_cover_stays_removed(tmp_path, admin_client, django_capture_on_commit_callbacks):
    bring(tagged(tmp_path, "b.flac", cover=True).parent)
    track = Track.objects.get()
    assert "cannot be undone" in act(admin_client, "remove_covers", [track]).text
    with django_capture_on_commit_callbacks(execute=True):
        act(admin_client, "remove_covers", [track], asked="yes")
    assert not track.cover.storage.exists(track.cover.name)
    track.audio.storage.delete(track.audio.name)
    assert "mend audio" in " ".join(bring(tmp_path).notes)
    assert not Track.objects.get().cover


def test_a_curator_confirms_claimed_licences_in_bulk(admin_client):
    claims = {"Open": "CC BY 4.0", "Closed": "CC BY-NC 4.0", "Doubted": "CC0 1.0"}
    tracks = [make_track(t, claimed_licence=c, rights="by licence") for t, c in claims.items()]
    tracks.append(make_track("Held", claimed_licence="CC BY 4.0", rights="withheld"))
    tracks.append(make_track("Own", claimed_licence="CC BY 4.0", rights="by licence", licence="X"))
    listed = admin_client.get("/admin/catalog/track/?claim=different").context["cl"].result_list
    assert [track.title for track in listed] == ["Own"]
    assert "CC BY 4.0: 2 tracks. It is open" in act(admin_client, "confirm_licences", tracks).text
    assert not Track.objects.cleared().exists()

    ticked = ["CC BY 4.0", "CC BY-NC 4.0"]
    act(admin_client, "confirm_licences", tracks, "?claim=unconfirmed", asked="yes", claims=ticked)
    assert [track.title for track in Track.objects.cleared()] == ["Open"]
    assert dict(Edit.objects.values_list("item_name", "changes__licence__1")) == {
        "Open": "CC BY 4.0",
        "Closed": "CC BY-NC 4.0",
        "Held": "CC BY 4.0",
    }


def test_the_order_of_spellings_changes_no_musician():
    cells = [
        *("Bach, Johann Sebastian", f"{BACH} (1685-1750)"),
        *("Strauss, Johann (1804-1849)", "Johann Strauss (1825-1899)", "Johann Strauss"),
    ]
    for order in list(permutations(cells))[::7]:
        (musicians := Musicians()).expect(order)
        found = {cell: musicians.credited(cell)[0] for cell in order}
        assert [(found[cell].name, found[cell].born) for cell in cells] == [
            *[(BACH, 1685)] * 2,
            ("Johann Strauss (1804-1849)", 1804),
            ("Johann Strauss (1825-1899)", 1825),
            ("Johann Strauss", None),
        ]


def test_what_an_older_release_stored_is_neither_split_nor_doubled():
    Genre.objects.create(name="Jazz; Folk")
    make_track("A", "Bach, Johann Sebastian", "Ann feat. Bo", genre="Jazz; Folk")
    make_track("B", f"{BACH} (1685-1750)", "Various Artists")
    make_track("C")
    for sheet in (export(Track), export(Track, stamped=False)):
        assert load(Track, sheet).counts["unchanged"] == 3
    load(
        Track,
        f"file,composer,artist,genre\nB.mp3,{BACH},,\nC.mp3,{BACH},Various Artists,Jazz; Folk",
    )
    assert described(title="B")[0] == [f"{BACH} (1685-1750)", "Various Artists"]
    assert described(title="C") == (["Bach, Johann Sebastian"], ["Jazz", "Folk"])
    assert Musician.objects.count() == 4


def test_sheets_carry_the_new_columns_and_pass_over_a_faulty_cell(admin_user):
    make_track("Air", "Bach", genre="Rock")
    header = "file,genres,album,year,isrc,mbid,composer"
    row = f"Air.mp3,Jazz; Fado,Blue,soon,GB-AYE-69-00531,https://musicbrainz.org/recording/{IDS[0]}"
    assert "“soon” is not a year" in load(Track, f"{header}\n{row},Unknown").report
    (cells,) = export(Track)
    names = ("genre", "album", "year", "isrc", "musicbrainz_id", "composer")
    assert [cells[n] for n in names] == ["Jazz; Fado", "Blue", "", "GBAYE6900531", IDS[0], "Bach"]
    Undo(Edit.objects.get(kind="import"), admin_user, Progress()).restore_updates()
    assert described() == (["Bach"], ["Rock"])

    load(Track, [export(Track)[0] | {"genre": "Rock, Folk", "composer": "Bach feat. Ann"}])
    assert described() == (["Bach", "Ann"], ["Rock", "Folk"])
    load(Track, [export(Track)[0] | {"genre": "", "composer": "Trad."}])
    assert described() == ([], [])


def test_a_curators_genres_outlive_an_import_and_can_be_reverted(admin_client):
    track = make_track("Air")
    load(Track, sheet := "file,genre\nAir.mp3,Jazz; Folk")
    edit(admin_client, track, **{"other_genres-0-DELETE": "on"})
    assert Edit.objects.first().lines == [["Other genres", "Folk", ""]]
    load(Track, sheet)
    assert described()[1] == ["Jazz"]
    revert(admin_client)
    change_track(track, {"genre": "Rock"}, ApiClient("App", "x"))
    assert described()[1] == ["Rock", "Folk"]


def test_a_track_is_found_under_each_genre_and_each_name(admin_client, admin_user):
    track, folk = (
        make_track("Air", "Peter Tschaikowski", genre="Jazz"),
        Genre.objects.get(name="Folk"),
    )
    OtherGenre.objects.create(track=track, genre=folk)
    kept = Musician.objects.create(name="Pyotr Tchaikovsky")
    merge_musicians(kept, [track.musicians.get()], admin_user)

    def listed(query):
        return list(admin_client.get(f"/admin/catalog/{query}").context["cl"].result_list)

    assert listed(f"track/?genre__id__exact={folk.pk}") == listed("track/?q=tschaik") == [track]
    assert listed("musician/?q=tschaik") == [kept]
    assert listed("genre/?q=folk")[0].track_count == 1
    assert "Jazz, Folk" in admin_client.get("/tracks/?search=folk tschaikowski").text
    assert list(search_musicians("tschaikowski")) == [kept.pk]
    assert Musicians().credited("Tschaikowski, Peter (1840-1893)") == [kept]


def test_a_zip_from_a_mac_keeps_its_names(tmp_path):
    name = "01 Dvor\u030ca\u0301k - Humoreska.mp3".encode()
    sound = record(tmp_path / "a.mp3", seconds=1).read_bytes()
    unflagged = zipped({(stand_in := "x" * len(name)): sound}).replace(stand_in.encode(), name)
    (tmp_path / "mac.zip").write_bytes(unflagged)
    bring(tmp_path / "mac.zip")
    assert described(title="Humoreska")[0] == ["Dvořák"]


def test_a_sheet_of_musicians_carries_births_and_ids():
    sheet = f'name,born,mbid\n"Bach, Johann Sebastian",1685-03-31,{IDS[0]}\nAnn,Eisenach,'
    assert "“Eisenach” is not a year" in load(Musician, sheet).report
    rows = export(Musician)
    assert [(r["name"], r["born"], r["musicbrainz_id"]) for r in rows] == [
        ("Ann", "", ""),
        (BACH, "1685", IDS[0]),
    ]
    assert load(Musician, rows).counts["unchanged"] == 2
