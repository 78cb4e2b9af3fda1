import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog import spellings
from apps.catalog.audio.tags import read_file_name

WHOLE = [
    *("AC/DC", "AC / DC", "Earth, Wind & Fire", "Earth, Wind and Fire", "Simon & Garfunkel"),
    *("Crosby, Stills, Nash", "Tyler, The Creator", "Grover Washington, Jr.", "10,000 Maniacs"),
    *("Little Feat", "Little Feat & Friends", "Sleeping with Sirens", "The 1975", "Blink-182"),
    *("Black Country, New Road", "Glenn Gould, Piano", "Lennon, McCartney", "Now, Now"),
    *("Karajan, Berliner Philharmoniker", "Unknown Mortal Orchestra", "Nirvana (1967)", "!!!"),
    *("Anonymous 4", "The Traditional Jazz Band", "Daft Punk"),
]


def plain_names(line):
    return [spellings.read_name(name).plain for name in spellings.musicians_in(line)]


def test_what_only_looks_like_a_list_or_a_placeholder_stays_whole():
    assert [plain_names(name) for name in WHOLE] == [[name] for name in WHOLE]
    assert not any(map(spellings.is_placeholder, WHOLE))


@pytest.mark.parametrize(
    "form",
    ["{} feat. {}", "{} Ft {}", "{} (featuring {})", "{} [FEAT.{}]", "{} / {}", "{} (with {})"],
)
def test_a_guest_is_a_musician_of_their_own(form):
    for pair in [("Little Feat", "Earth, Wind & Fire"), ("Louis Armstrong", "Björk")]:
        assert plain_names(form.format(*pair)) == list(pair)


def test_lists_of_full_names_are_split():
    assert plain_names("AC/DC ft. Ann Lee, Bo Li & Cy Wu") == ["AC/DC", "Ann Lee", "Bo Li", "Cy Wu"]
    assert plain_names("John Lennon/Paul McCartney") == ["John Lennon", "Paul McCartney"]
    assert plain_names("Trad., arr. Ann Lee") == ["Trad.", "Ann Lee"]
    assert spellings.guests_in("Summertime (feat. Ella Fitzgerald)") == ["Ella Fitzgerald"]
    assert spellings.guests_in("No Mean Feat at All") == []


@pytest.mark.parametrize(
    ("text", "plain", "born"),
    [
        ("Bach, Johann Sebastian, 1685-1750", "Johann Sebastian Bach", 1685),
        ("BACH, Johann Sebastian [1685 – 1750]", "Johann Sebastian Bach", 1685),
        ("Johann Sebastian Bach (* 1685; † 1750)", "Johann Sebastian Bach", 1685),
        ("Josquin des Prez (c. 1450/55-1521)", "Josquin des Prez", 1450),
        ("Pärt, Arvo (geb. 1935)", "Arvo Pärt", 1935),
        ("Arvo Pärt (1935-)", "Arvo Pärt", 1935),
        ("Beethoven, Ludwig van", "Ludwig van Beethoven", None),
        ("van Beethoven, Ludwig", "Ludwig van Beethoven", None),
        ("Vaughan Williams, Ralph", "Ralph Vaughan Williams", None),
        ("Strauss, Johann, II", "Johann Strauss II", None),
        ("Чайковский, Пётр Ильич", "Пётр Ильич Чайковский", None),
        ("McCartney, Paul", "Paul McCartney", None),
        ("Beatles, The", "The Beatles", None),
    ],
)
def test_a_name_is_put_in_order_and_loses_its_dates(text, plain, born):
    assert (plain_names(text), spellings.read_name(text).born) == ([plain], born)


def test_placeholders_name_nobody_in_any_language():
    names = [
        *("VARIOUS ARTISTS", "V.A.", "<unknown>", "[Unknown Artist]", "Trad.", "Traditionell"),
        *("Irish Traditional", "Anon.", "Anonyme", "Unbekannter Künstler", "Artiste inconnu"),
        *("Verschiedene Interpreten", "Varios Artistas", "AA.VV.", "Różni wykonawcy", "N/A", "?"),
        *("Неизвестный исполнитель", "Artistes divers", "Artisti vari", "不明なアーティスト"),
    ]
    assert [name for name in names if not spellings.is_placeholder(name)] == []


def test_genres_are_split_where_they_are_several():
    for text in ["Jazz/Folk", "Jazz, Folk", "Jazz | Folk", "Jazz\\\\Folk", "Jazz, Unknown, & Folk"]:
        assert spellings.genres_in(text) == ["Jazz", "Folk"]
    for text in ["Drum & Bass", "R&B", "Singer/Songwriter"]:
        assert spellings.genres_in(text) == [text]


@pytest.mark.parametrize(
    ("name", "musician", "title"),
    [
        ("03 - Edvard Grieg - Morning Mood", "Edvard Grieg", "Morning Mood"),
        ("3. Edvard Grieg – Morning Mood", "Edvard Grieg", "Morning Mood"),
        ("12_Edvard_Grieg_-_Morning_Mood", "Edvard Grieg", "Morning Mood"),
        ("Edvard Grieg - Peer Gynt - 03 - Morning Mood", "Edvard Grieg", "Morning Mood"),
        ("1-03 Morning Mood", "", "Morning Mood"),
        ("50 Cent - In da Club", "50 Cent", "In da Club"),
        ("01 - Symphony No. 5 - Allegro", "", "Symphony No. 5 - Allegro"),
        ("Help - Remastered 2009", "", "Help - Remastered 2009"),
        ("99 Luftballons", "", "99 Luftballons"),
        ("001", "", "001"),
    ],
)
def test_a_file_name_gives_a_title_and_may_give_a_musician(name, musician, title):
    assert read_file_name(f"{name}.mp3", []) == (musician, title)


def test_a_file_name_adds_nobody_to_the_tags():
    assert read_file_name("Edvard Grieg - Air.mp3", ["Grieg, Edvard"]) == ("", "Air")
    assert read_file_name("Peer Gynt - Air.mp3", ["Grieg, Edvard"]) == ("", "Peer Gynt - Air")


@given(st.lists(st.sampled_from([*"Ab ,/()-.&*†", " feat. ", "arr. ", "1685", "van", "II"])))
def test_any_line_is_read_and_no_name_is_empty(parts):
    line = " ".join("".join(parts).split())
    assert all(plain_names(line))
    assert read_file_name(f"{line}.mp3", [])[1]
