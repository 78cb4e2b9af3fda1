"""Deriving each track's words, and its votes for tags, from the guesses on record.

Nothing is ever added to a count. A track is recounted whole, so a retraction, a block or a
synonym takes effect on the past too, and can be undone.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from django.db import transaction
from django.db.models import Count

from apps.catalog.models import Track
from apps.catalog.signals import announce
from apps.game.categories import Category
from apps.game.engine.agreement import AgreedWord, Mention, agreed_words
from apps.game.glossary import load_glossary
from apps.game.matching import Glossary, key, same
from apps.game.models import Guess, Round, TrackWord, Variant
from apps.game.signals import words_changed
from apps.tagging.models import Judgement, Tag
from apps.tagging.signals import labels_changed

# A band or a song called "Heavy" says nothing of how it sounds.
DESCRIBING = {Category.GENRE, Category.INSTRUMENT, Category.MISCELLANEOUS}
CURATED_USAGE = 10**9  # A curator's spelling outranks any number of players'.


def uncounted_track_ids() -> list[int]:
    return list(Round.objects.filter(is_counted=False).values_list("track", flat=True).distinct())


def recount(track_ids: Collection[int]) -> None:
    """Bring these tracks up to date, in a short transaction each."""
    new_words, new_votes = [], []
    for track_id in track_ids:
        with transaction.atomic():
            if not Track.objects.select_for_update().filter(pk=track_id).exists():
                continue
            # Before reading: what changes from here on marks the rounds again.
            Round.objects.filter(track=track_id, is_counted=False).update(is_counted=True)
            glossary = load_glossary()
            tag_ids = _tag_ids(glossary)
            mentions = _mentions(track_id, glossary)
            curated = [*tag_ids, *map(key, glossary.synonyms.values())]
            agreed = agreed_words(mentions, _usage(mentions, curated))
            if _store_words(track_id, agreed):
                new_words.append(track_id)
            if _store_votes(track_id, agreed, tag_ids):
                new_votes.append(track_id)
    if new_words:
        announce(words_changed, track_ids=new_words)
    if new_votes:
        announce(labels_changed, place_ids=[], track_ids=new_votes)


def _tag_ids(glossary: Glossary) -> dict[str, int]:
    readings = ((glossary.read(name), pk) for name, pk in Tag.objects.values_list("name", "pk"))
    return {reading.key: pk for reading, pk in readings if reading}


def _mentions(track_id: int, glossary: Glossary) -> list[Mention]:
    guesses = Guess.objects.filter(
        round__track=track_id, round__game__variant=Variant.FULL, player__is_retracted=False
    )
    rows = list(guesses.values_list("text", "category", "player", "address_hash").distinct())
    readings = {text: glossary.read(text) for text in {row[0] for row in rows}}
    return [
        Mention(Category(category), reading, player_id, address_hash)
        for text, category, player_id, address_hash in rows
        if (reading := readings[text])
    ]


def _usage(mentions: Sequence[Mention], curated: Collection[str]) -> dict[str, int]:
    """Count, across all tracks, the spellings that have a rival here."""
    by_initial = defaultdict(set)
    for mention in mentions:
        by_initial[mention.word.key[0]].add(mention.word.key)
    pairs = (pair for keys in by_initial.values() for pair in combinations(keys, 2))
    rivals = {spelling for pair in pairs if same(*pair) for spelling in pair}
    typed = Guess.objects.filter(key__in=rivals).values_list("key")
    usage = dict(typed.annotate(Count("player", distinct=True)))
    return usage | dict.fromkeys(curated, CURATED_USAGE)


def _store_words(track_id: int, agreed: Sequence[AgreedWord]) -> bool:
    wanted = {(word.category.value, word.key, word.label, word.count) for word in agreed}
    rows = TrackWord.objects.filter(track=track_id)
    held = {row[1:]: row[0] for row in rows.values_list("pk", "category", "key", "label", "count")}
    rows.filter(pk__in=[held[word] for word in held.keys() - wanted]).delete()
    TrackWord.objects.bulk_create(
        TrackWord(track_id=track_id, category=category, key=found, label=label, count=count)
        for category, found, label, count in sorted(wanted - held.keys())
    )
    return wanted != held.keys()


def _store_votes(track_id: int, agreed: Sequence[AgreedWord], tag_ids: Mapping[str, int]) -> bool:
    """Each player behind a tag's word chose that tag, and was offered no other.

    They are known to be independent, so their judgements carry no address.
    """
    chosen = defaultdict(set)
    for word in agreed:
        if word.category in DESCRIBING and word.key in tag_ids:
            for player_id in word.player_ids:
                chosen[f"player {player_id}"].add(tag_ids[word.key])
    wanted = {tagger: sorted(tags) for tagger, tags in chosen.items()}
    source = Judgement.Source.GAME
    judgements = Judgement.objects.filter(track=track_id, source=source)
    held = dict(judgements.values_list("tagger", "chosen"))
    judgements.filter(tagger__in=[t for t in held if held[t] != wanted.get(t)]).delete()
    Judgement.objects.bulk_create(
        Judgement(track_id=track_id, source=source, tagger=tagger, offered=tags, chosen=tags)
        for tagger, tags in wanted.items()
        if held.get(tagger) != tags
    )
    return held != wanted
