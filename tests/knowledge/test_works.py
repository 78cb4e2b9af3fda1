import pytest

from apps.knowledge.mentions.works import is_title_of

PASSION = ["St Matthew Passion", "Matthäus-Passion", "BWV 244"]
NINTH = ["Symphony No. 9", "9. Sinfonie", "Symphony No. 9 in D minor, Op. 125"]


@pytest.mark.parametrize(
    ("title", "names", "expected"),
    [
        ("Erbarme dich (from Saint Matthew Passion)", PASSION, True),
        ("Bach: Matthaus Passion - 39. Aria", PASSION, True),
        ("Erbarme dich, bwv244/39", PASSION, True),
        ("St Matthew Passion, BWV 244b", PASSION, False),
        ("St John Passion, BWV 245", PASSION, False),
        ("Toccata BWV 2440", PASSION, False),
        ("Symphony no.9 in D Minor: IV. Presto", NINTH, True),
        ("Ode to Joy, Opus 125", NINTH, True),
        ("Symphony No. 94", NINTH, False),
        ("String Symphony No. 9", NINTH, False),
        ("Symphony No. 5 in C minor, Op. 67", NINTH, False),
        ("Quartet Op. 59 No. 2", ["Quartet in F major, Op. 59, No. 1", "Op. 59"], False),
        ("Étude Op. 10, No. 3", ["Études, Op. 10"], True),
        ("Sonata in C major", ["Sonata", "Sonata in A major"], False),
        ("Der Hölle Rache, KV 620", ["The Magic Flute", "K. 620"], True),
        ("Magic Flute: Overture", ["The Magic Flute"], True),
        ("Variations on The Magic Flute", ["The Magic Flute"], False),
        ("Wachet auf, ruft uns die Stimme", ["Wachet auf, ruft uns die Stimme, BWV 140"], True),
        ("Symphony Hob. I:104", ["Symphony No. 103", "Hob. I:103"], False),
        ("", ["BWV 244"], False),
    ],
)
def test_a_title_is_a_works_only_by_its_number_or_its_whole_name(title, names, expected):
    assert is_title_of(title, names) is expected
