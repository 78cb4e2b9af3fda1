import re

import pyoxigraph

from apps.catalog.models import Genre, Place
from apps.demo import contents
from apps.tagging.models import Tag

RESERVATION = re.compile(r"©|copyright|<rights[^>]*>\s*[^<\s]|rights reserved|!!!YE[CM]", re.I)
RELEASE = re.compile(r"public domain", re.I)


def test_places_are_valid_and_in_europe(db):
    places = contents.places()
    assert len(places) >= 25
    for fields in places:
        del fields["tags"]
        place = Place(**fields)
        place.full_clean()
        assert 35 < place.latitude < 60
        assert -10 < place.longitude < 25


def test_every_tag_is_in_the_vocabulary_and_none_opposes_another(db):
    profiles = [place["tags"] for place in contents.places()] + [p.tags for p in contents.pieces()]
    for words in map(str.split, profiles):
        tags = Tag.objects.filter(name__in=words)
        assert len(tags) == len(words), words
        assert not tags.filter(opposites__in=tags), words


def test_pieces_are_distinct_and_name_known_genres_and_every_musician(db):
    pieces = contents.pieces()
    assert len({piece.title for piece in pieces}) == len(pieces) >= 60
    assert len({(piece.score, piece.tune) for piece in pieces}) == len(pieces)
    assert {piece.genre for piece in pieces} <= {genre.name for genre in Genre.objects.all()}
    assert {piece.composer for piece in pieces} - {""} == contents.musicians().keys()


def test_the_facts_cover_every_musician_and_city():
    triples = list(pyoxigraph.parse(path=contents.FACTS))
    labels = {t.subject.value: t.object.value for t in triples if "#label" in t.predicate.value}
    for musician in contents.musicians().values():
        assert labels[musician["iri"]] == musician["name"]
    assert {place["city"] for place in contents.places()} <= set(labels.values())


def test_no_score_reserves_rights(synthesis):
    from apps.demo.scores import read_source, score_path

    for path in {score_path(piece) for piece in contents.pieces()}:
        text = read_source(path).replace(b"\0", b"").decode(errors="replace")
        assert "\ufffd 20" not in text, path  # A copyright sign in another encoding.
        assert RELEASE.search(text) or not RESERVATION.search(text), path
