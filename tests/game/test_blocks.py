import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.game import moderation, word_counts
from apps.game.engine import flow
from apps.game.engine.state import Deal
from apps.game.glossary import load_glossary
from apps.game.models import Block, TrackWord
from apps.game.readings import Glossary
from apps.game.word_match import key, same
from tests.factories import make_track
from tests.game.factories import (
    guess,
    make_player,
    new_state,
    record_round,
    seen_by,
    start_round,
    words_of,
)


def listed(texts):
    return texts.split(", ")


def blocked_among(texts, glossary=None):
    glossary = glossary or Glossary()
    return [text for text in texts if not glossary.read(text)]


def test_a_block_holds_in_any_disguise_but_not_within_longer_words():
    glossary = Glossary({"pest": "rat"}, ["rat", "total rubbish", "笨猪"], ["admin"])
    disguised = listed(
        "RATS, big rat, r a t, pest, Rat99, 99rat, MrRat, r4t, raaaat, rat!, "
        "rat🐀, ｒａｔ, ra\u200bt, what total rubbish it is, total-rubish, "
        "totalrubbish 2, 你这个笨猪啊"
    )
    innocent = ["rattle", "pirate", "total", "rubbish", "admin", "笨"]
    assert blocked_among([*disguised, *innocent], glossary) == disguised
    nicknames = ["Ad Min", "Admin99", "Mr Rat", "Rat99", "www.example.org", "Ada", "Badminton"]
    assert [*filter(glossary.allows_nickname, nicknames)] == ["Ada", "Badminton"]


@given(st.text("abcdefg", min_size=6, max_size=12), st.data())
def test_whatever_the_game_would_match_with_a_blocked_word_is_blocked(word, data):
    at, length = data.draw(st.integers(0, len(word))), data.draw(st.integers(0, 2))
    typed = word[:at] + data.draw(st.text("abcdefg", max_size=2)) + word[at + length :]
    if same(key(word), key(typed)):
        texts = [typed, f"so {typed} 1"]
        assert blocked_among(texts, Glossary(blocked_words=[word])) == texts


def test_a_new_site_blocks_abuse_in_every_language():
    abuse = listed(
        "fuck, fuckyou, sh1t, ashole, wankr, Bitch99, Scheiße, Scheissmusik, "
        "du Arschloch, merde, connard, hijo de puta, gilipollas, cazzo, stronzo, "
        "kurwa, spierdalaj, 死ねよ, クソ曲, ファック, 傻逼音乐, 他妈的, 🖕, "
        "mer de, sh it music, f u c k you, so bi tch, eres un hijo de puta, blow job lol, "
        "色情音乐, 吉他妈的, 操你妈妈的, この曲はくそ, 4ss, 80shit"
    )
    assert blocked_among(abuse) == abuse


def test_a_new_site_blocks_no_ordinary_word_or_name():
    ordinary = listed(
        "trio, hardcore, scat, a cappella, con brio, Salve Regina, "
        "Cum Sancto Spiritu, Fagott, fingering, pipa, hit, vibrato, humming, "
        "rapping, bass, brass, cocktail, Scunthorpe, Dick Dale, Sex Pistols, "
        "John Lee Hooker, Maria, Moses, Hancock, Yamashita, BWV 455, Op. 13, "
        "pédale, ファンタジー, カントリー, メロディック, ショスタコービッチ, "
        "なめらか, 女性, 激情, 性感, 吹箫, 舞妓, "
        "branle, Jodler, viola bastarda, suka biłgorajska, Cazzati, Conway Twitty, 45s"
    )
    assert blocked_among(ordinary) == []


def test_innocent_neighbours_do_not_spell_a_word_of_the_default_list():
    phrases = listed(
        "80s hits, 60's hit, La mer de Debussy, Por no llorar, con o sin ti, danse du pas, "
        "Gang Gang Dance, they came to dance, 岁月经典, 音色情感, 蓝色情歌, 标题性交响曲, "
        "民族性器乐, 生日你好, どくそう, すごくそうだい"
    )
    assert blocked_among(phrases) == []


def test_listeners_real_words_are_not_blocked(sample_data):
    with (sample_data / "cal500/words.csv").open(encoding="utf-8") as file:
        assert blocked_among({row["word"] for row in csv.DictReader(file)}) == []


def test_a_tracks_own_names_can_be_typed_unless_a_curator_blocks_them():
    deal = Deal(1, 1, 0, "Bastard", "", {}, ("Dick Farney",))
    state = start_round(new_state(), deal=deal)
    assert guess(state, 0, "dick farney", "artist") == guess(state, 0, "bastard", "title") == "kept"
    assert guess(state, 0, "dick", "artist") == "blocked"
    assert guess(state, 1, "bastard", glossary=Glossary(blocked_words=["bastard"])) == "blocked"


def test_a_curators_decision_outranks_the_default_list_in_past_games_too(admin_client):
    track = make_track()
    record_round(track, {make_player(): "cock rock, trio", make_player(): "cock rock, trio"})
    word_counts.recount_some()
    assert words_of(track) == {"trio": 1}
    for text, kind in [("cock rock", "allowed"), ("trio", "word"), ("trio", "allowed")]:
        admin_client.post("/admin/game/block/add/", {"text": text, "kind": kind})
    assert words_of(track) == {"cock rock": 1}
    assert blocked_among(["cock", "cock rock shit"], load_glossary()) == ["cock", "cock rock shit"]


def test_a_block_reaches_the_round_the_blacklist_and_the_reveal():
    state = start_round(new_state())
    for seat in (0, 1):
        guess(state, seat, "wally")
    for text in ("big wally", "see www.example.org", "call 555 123 4567", "1970-1980"):
        guess(state, 1, text)
    glossary = Glossary(blocked_words=["wally"])
    assert "wally" in str(seen_by(state, 0, 1)["blacklist"])
    assert "wally" not in str(seen_by(state, 0, 1, glossary))
    flow.tick(state, 30)
    theirs = seen_by(state, 0, 30, glossary)["reveal"]["partner_words"]
    assert [word["text"] for word in theirs] == ["1970-1980"]


@pytest.mark.parametrize("is_recounted", [True, False])
def test_a_blocked_phrase_leaves_search_and_song_pages(client, db, is_recounted):
    track, said = make_track(), "loud total rubbish, loud guitar"
    record_round(track, {make_player(): said, make_player(): said})
    word_counts.recount_some()
    pages = ["/tracks/?search=loud", f"/tracks/{track.pk}/"]
    assert all("rubbish" in client.get(page).text for page in pages)
    if is_recounted:
        moderation.block(["total rubbish"], Block.Kind.WORD)
        assert not TrackWord.objects.filter(label__contains="rubbish").exists()
    else:  # As while the job is still at work.
        Block.objects.create(text="total rubbish")
    for text in (client.get(page).text for page in pages):
        assert ("rubbish" in text, "loud guitar" in text) == (False, True)
