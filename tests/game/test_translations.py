import pytest

from apps.core import languages, vocabulary
from apps.game import moderation, word_counts
from apps.game.glossary import load_glossary
from apps.game.readings import Glossary
from apps.game.translations import translations
from apps.game.word_match import key
from apps.search.results import search
from apps.tagging.models import Tag
from tests.factories import make_track, tag_ids
from tests.game.factories import guess, make_player, new_state, record_round, start_round, words_of


@pytest.mark.parametrize(
    "words",
    [
        "piano|Klavier|Klavir|pianoforte|fortepian|ピアノ|ぴあの|钢琴",
        "drums|Schlagzeug|batterie|bateria|batteria|perkusja|ドラム|鼓",
        "classical|Klassik|classique|clásica|classica|muzyka klasyczna|クラシック|古典音乐",
        "sad|traurig|triste|smutna|悲しい|悲伤",
    ],
)
def test_a_word_meets_itself_in_every_language(words):
    first, *others = words.split("|")
    for other in others:
        state = start_round(new_state())
        assert [guess(state, 0, other), guess(state, 1, first)] == ["kept", "matched"], other


def test_every_spelling_has_one_meaning_and_every_word_is_in_every_language():
    glossary = Glossary()
    for row in translations().rows:
        spellings = [spelling for spellings in row.values() for spelling in spellings]
        assert {glossary.read(spelling).key for spelling in spellings} == {key(row["en"][0])}
    assert [glossary.read(name).key for name in ("Sting", "Maria")] == ["sting", "maria"]


def test_the_24_words_match_as_visitors_read_them(db):
    glossary, unmatched = Glossary(), []
    for code in translations().rows[0]:
        assert all(key(tag.name) in translations().words_in(code) for tag in Tag.objects.all())
        with languages.override(code):
            shown = {tag.name: vocabulary.word(tag.name) for tag in Tag.objects.all()}
        unmatched += [(n, word) for n, word in shown.items() if glossary.read(word).key != key(n)]
    assert unmatched == []


def test_players_agree_across_languages_and_search_finds_it_in_any(db):
    track = make_track()
    record_round(track, {make_player(): "Klavier, ruhig", make_player(): "ピアノ, 平静"})
    word_counts.recount_some()
    assert words_of(track) == {"Klavier": 1, "ruhig": 1}
    assert [judgement.chosen for judgement in track.judgements.all()] == [tag_ids("Calm")] * 2
    assert [search(text).track_ids for text in ("piano", "钢琴")] == [[track.pk]] * 2


def test_curators_rulings_outrank_the_translations_and_reach_them(db):
    assert Glossary({"klavier": "keyboard"}).read("Klavier").key == "keyboard"
    assert Glossary(blocked_words=["piano"]).read("ピアノ") is None
    german = Glossary({"piano": "Klavier"})
    assert {german.read(text).label for text in ("piano", "Klavier", "钢琴")} == {"Klavier"}
    assert {german.read(text).key for text in ("piano", "Klavier", "钢琴")} == {"piano"}
    moderation.merge(["Cembalo", "keys"], "keys")
    assert load_glossary().read("clavecin").label == "keys"
