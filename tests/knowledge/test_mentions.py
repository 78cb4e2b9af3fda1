import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.knowledge.mentions.musicians import Candidate, NameIndex, clues_in
from apps.knowledge.mentions.titles import TitleIndex, clues_to

MOZART, BACH, CHOPIN = "Wolfgang Amadeus Mozart", "Johann Sebastian Bach", "Frédéric Chopin"
COMPOSERS = [
    *[MOZART, BACH, CHOPIN, "Wilhelm Friedemann Bach", "Joseph Haydn", "William Byrd"],
    *["John Field", "George Frideric Handel", "Ludwig van Beethoven", "Giuseppe Verdi"],
    *["Bedřich Smetana", "Marin Marais", "Sibelius, Jean", "Camille Saint-Saëns"],
    *["Franz Liszt", "Antonio Vivaldi"],
    *[
        "Пётр Чайковский",
        "瀧廉太郎",
        "Johann Strauss II",
        "Jesse Winchester",
        "Tomás de Santa María",
    ],
]
PERFORMERS = [
    *["Sting", "Queen", "Castle", "St. Paul", "The Beatles", "Elvis Presley", "Sun Palace"],
    *["Tom Paul", "American Bach Soloists", "Angkor Wat", "Oval", "Solace", "Dionne Warwick"],
    "Telemann Trio Berlin",
]
NAMES = COMPOSERS + PERFORMERS
CANDIDATES = [Candidate(n, m, m in COMPOSERS, 9 if m == BACH else 1) for n, m in enumerate(NAMES)]
INDEX = NameIndex.of(CANDIDATES)


def find(name, description="", **fields):
    return {NAMES[pk]: bond for pk, bond, _ in INDEX.find(name, description, **fields)}


@pytest.mark.parametrize(
    ("name", "musician"),
    [
        ("Mozarts Geburtshaus", MOZART),
        ("Mozart’s Birthplace", MOZART),
        ("MOZART-WOHNHAUS", MOZART),
        ("Mozarteum", MOZART),
        ("Mozartplatz", MOZART),
        ("Café Mozart", MOZART),
        ("W. A. Mozart Gymnasium", MOZART),
        ("Piazza Vivaldi", "Antonio Vivaldi"),
        ("Liszt Ferenc Emlékmúzeum", "Franz Liszt"),
        ("Bachhaus", BACH),
        ("Bach-Museum Leipzig", BACH),
        ("Wilhelm-Friedemann-Bach-Haus", "Wilhelm Friedemann Bach"),
        ("Dom Chopina", CHOPIN),
        ("Muzeum Fryderyka Chopina", CHOPIN),
        ("Händel-Haus", "George Frideric Handel"),
        ("Handel House", "George Frideric Handel"),
        ("Haydnhaus", "Joseph Haydn"),
        ("Beethovenhalle", "Ludwig van Beethoven"),
        ("Casa natale di Verdi", "Giuseppe Verdi"),
        ("Muzeum Bedřicha Smetany", "Bedřich Smetana"),
        ("Sibelius Monument", "Sibelius, Jean"),
        ("Square Saint-Saëns", "Camille Saint-Saëns"),
        ("Johann-Strauß-Denkmal", "Johann Strauss II"),
        ("John Field Memorial", "John Field"),
        ("Дом-музей Чайковского", "Пётр Чайковский"),
        ("瀧廉太郎記念館", "瀧廉太郎"),
        ("Elvis Presley Birthplace", "Elvis Presley"),
        ("Beatles Museum", "The Beatles"),
    ],
)
def test_a_place_may_bear_a_musicians_name(name, musician):
    assert find(name) == {musician: "name"}


@pytest.mark.parametrize(
    ("description", "musician"),
    [
        ("Kathedrale mit Kuppel. Hier wurde Mozart getauft.", MOZART),
        ("Puppenspiel mit Mozarts Zauberflöte.", MOZART),
        ("Bach was cantor here for 27 years.", BACH),
        ("The grave of J. S. Bach lies before the altar.", BACH),
        ("Serce Chopina spoczywa w filarze.", CHOPIN),
        ("William Byrd was its organist.", "William Byrd"),
        ("The cellar where the Beatles gave their first concerts.", "The Beatles"),
    ],
)
def test_a_description_may_mention_one(description, musician):
    assert find("Somewhere", description) == {musician: "mention"}


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("Mühle am Bach", "Ein kleiner Bach treibt das Rad. Am Bach gibt es Konzerte."),
        ("Bachgasse", "Bach und Wiese laden zur Rast."),
        ("Museum am Bach", ""),
        ("Handelshaus", "Handel und Gewerbe blühten hier."),
        ("Byrd Park", "Named after Byrd, the planter."),
        ("Byrd Theatre", "A cinema with an organ."),
        ("Richard Byrd Memorial", ""),
        ("Field Museum", "Field trips end with a concert."),
        ("Wrigley Field", "Sting rays swim next door."),
        ("Queen's House", "The Queen gave concerts here."),
        ("Castle Museum", "Castle concerts are held in summer."),
        ("St. Paul's Cathedral", "The choir of St. Paul sings daily."),
        ("Le Marais", "Le Marais est un quartier."),
        ("Winchester Castle", "Warwick Castle has music too."),
        ("Summer Sun Palace", "Solace awaits. Oval rooms were built for music."),
        ("Angkor Wat", ""),
        ("Berlin Memorial", "Its concert hall was modelled on one in Berlin."),
        ("Santa Maria della Pietà", "A church designed for music."),
        ("Petersfriedhof", "Hier ruhen Nannerl Mozart und Michael Haydn."),
        ("Leopold-Mozart-Haus", ""),
        ("Mozarthaus", "Hier wurde Leopold Mozart geboren."),
        ("Carl Philipp Emanuel Bach Museum", ""),
        ("Josef Strauss Denkmal", ""),
    ],
)
def test_common_words_and_namesakes_tie_nobody(name, description):
    assert find(name, description) == {}


def test_a_name_outranks_a_mention_and_the_description_says_which_namesake_is_meant():
    assert find("Bachhaus", "Hier lebte Wilhelm Friedemann Bach.") == {
        "Wilhelm Friedemann Bach": "name"
    }


def test_a_surname_that_two_share_equally_means_neither():
    twins = [Candidate(1, "Clara Schumann", True, 3), Candidate(2, "Robert Schumann", True, 4)]
    assert NameIndex.of(twins).find("Schumann-Haus", "") == []


def test_only_a_composers_surname_keeps_a_city_out_of_titles():
    assert [INDEX.is_composers_surname(city) for city in ("Winchester", "Berlin")] == [True, False]


def test_a_places_own_city_is_no_musician():
    assert find("Winchester Museum", city="Winchester") == {}


words = st.sampled_from([*" ".join(NAMES).split(), "Haus", "am", "St.", "-", "’s", ". ", "\u0301"])
texts = st.lists(words | st.text(max_size=4), max_size=8).map(" ".join)


@settings(deadline=None)
@given(texts, texts, st.permutations(CANDIDATES))
def test_any_text_is_quoted_as_it_stands_whatever_the_musicians_order(name, description, order):
    found = INDEX.find(name, description)
    assert found == NameIndex.of(order).find(name, description)
    assert all(words in (name if bond == "name" else description) for _, bond, words in found)


@pytest.mark.parametrize(
    ("city", "country", "title", "ties"),
    [
        ("Salzburg", "AT", "Salzburger Sinfonie", True),
        ("Madrid", "ES", "La Ritirata Di Madrid", True),
        ("Venice", "IT", "Carnival of Venice", True),
        ("London", "GB", "London Calling", True),
        ("Kraków", "", "Noc w Krakowie", True),
        ("京都", "JP", "京都の夜", True),
        ("Nice", "FR", "A Night in Nice", True),
        ("Nice", "FR", "Nice Work If You Can Get It", False),
        ("Bath", "GB", "Bath Time", False),
        ("Reading", "GB", "The Joy of Reading", False),
        ("London", "CA", "London Calling", False),
        ("York", "GB", "Autumn in New York", False),
        ("Largo", "US", "Sonata: Largo", False),
        ("Hamburg", "DE", "Hamburger Ebb und Fluth", True),
        ("Hamburg", "DE", "Hamburger and Fries", False),
        ("Berg", "DE", "Goldberg Variations", False),
    ],
)
def test_a_title_may_name_a_city(city, country, title, ties):
    assert TitleIndex.of({7: title}).naming_city(city, country) == [7] * ties


@pytest.mark.parametrize(
    ("name", "title", "ties"),
    [
        ("The Alhambra", "Recuerdos de la Alhambra", True),
        ("Schönbrunn Palace (Vienna)", "Dawn at Schonbrunn Palace", True),
        ("金閣寺", "金閣寺の朝", True),
        ("Brooklyn Bridge", "Brooklyn Bridge Blues", True),
        ("Wartburg", "Einzug auf der Wartburg", True),
        ("Stadtpark", "Im Stadtpark", False),
        ("Old Church", "The Old Church", False),
        ("Aquarium", "Aquarium", False),
        ("Mirabell Palace", "Palace of Mirabell Dreams", False),
        ("?", "?", False),
    ],
)
def test_a_title_may_name_a_place(name, title, ties):
    assert TitleIndex.of({7: title}).naming_place(name) == [7] * ties


STRAUSSES = ["Johann Strauss", "Johann Baptist Strauss", "Josef Strauss", "Richard Strauss"]
track_counts = st.lists(st.integers(1, 9), min_size=4, max_size=4)


@given(track_counts, track_counts, st.lists(st.booleans(), min_size=4, max_size=4))
def test_more_tracks_change_whom_a_text_names_only_where_a_clue_says_so(old, new, composers):
    before, after = (
        NameIndex.of(map(Candidate, range(4), STRAUSSES, composers, counts))
        for counts in (old, new)
    )
    clues = {clue for pk in range(4) for clue in after.clues_of(pk, before)}
    for texts in [
        ("Strauss Museum", ""),
        ("J. Strauss House", ""),
        ("Johann Strauss Monument", ""),
        ("Strauss House", "Music was made here. Josef Strauss met Richard Strauss."),
    ]:
        assert before.find(*texts) == after.find(*texts) or clues.intersection(clues_in(*texts))


def test_one_more_track_of_the_foremost_namesake_is_no_clue():
    before, after = (
        NameIndex.of([Candidate(0, BACH, True, n), Candidate(1, "Johann Christian Bach", True, 3)])
        for n in (50, 51)
    )
    assert after.clues_of(0, before) == before.clues_of(0, after) == []


@pytest.mark.parametrize("name", ["Wawel", "Wawel Castle", "Great Hall of Wawel Royal Castle"])
def test_a_title_that_names_a_place_has_its_clue(name):
    index = TitleIndex.of({1: f"Night at the {name} Gate", 2: "Night at Malbork Royal Castle"})
    assert index.naming_place(name) == [1]
    (clue,) = clues_to(name, is_city=False)
    assert [clue in index.clues_of(pk) for pk in (1, 2)] == [True, False]
