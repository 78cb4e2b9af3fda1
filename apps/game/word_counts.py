"""Deriving each track's words, and its votes for tags, from the guesses on record.

Nothing is ever added to a count. A track is recounted whole, so a retraction, a block or a
synonym takes effect on the past too, and can be undone.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from django.db.models import Count, Max

from apps.core.batches import batches
from apps.core.transactions import locked
from apps.game.categories import Category
from apps.game.engine.agreement import AgreedWord, Mention, agreed_words
from apps.game.glossary import load_glossary
from apps.game.models import Guess, Recount, TrackWord, Variant
from apps.game.readings import Glossary
from apps.game.word_match import key, same
from apps.tagging.models import Judgement, Tag

Agreed = Mapping[int, Sequence[AgreedWord]]  # By track id.

TRACKS_AT_ONCE = 100
# A band or a song called "Heavy" says nothing of how it sounds.
DESCRIBING = {Category.GENRE, Category.INSTRUMENT, Category.MISCELLANEOUS}
CURATED_USAGE = 10**9  # A curator's spelling outranks any number of players'.


def recount_some() -> int:
    """Recount the tracks that have waited longest, and return how many there were.

    The reading is done outside the transaction, which would hold up every guess. So two recounts
    can overlap, and one stores a track only if the other has not answered its request meanwhile.
    """
    waiting = Recount.objects.values_list("track").annotate(latest=Max("pk")).order_by("latest")
    track_ids = {latest: track_id for track_id, latest in waiting[:TRACKS_AT_ONCE]}
    if not track_ids:
        return 0
    # Exactly these are answered: on PostgreSQL, a request with a lower id may yet be committed.
    requests = [*Recount.objects.filter(track__in=track_ids.values()).values_list("pk", flat=True)]
    glossary = load_glossary()
    tag_ids = _tag_ids(glossary)
    curated = dict.fromkeys([*tag_ids, *map(key, glossary.synonyms.values())], CURATED_USAGE)
    agreed = {}
    for track_id in track_ids.values():
        mentions = mentions_of(track_id, glossary)
        agreed[track_id] = agreed_words(mentions, _usage(mentions) | curated)

    with locked("word counts"):
        unanswered = Recount.objects.filter(pk__in=track_ids)
        agreed = {pk: agreed[pk] for pk in unanswered.values_list("track", flat=True)}
        for batch in batches(requests):
            Recount.objects.filter(track__in=agreed, pk__in=batch).delete()
        _store_words(agreed)
        _store_votes(agreed, tag_ids)
    return len(track_ids)


def _tag_ids(glossary: Glossary) -> dict[str, int]:
    readings = ((glossary.read(name), pk) for name, pk in Tag.objects.spellings())
    return {reading.key: pk for reading, pk in readings if reading}


def mentions_of(track_id: int, glossary: Glossary) -> list[Mention]:
    """Return what counts of all that players have typed about a track."""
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


def _usage(mentions: Collection[Mention]) -> dict[str, int]:
    """Count the players, on any track, who use each spelling that has a rival here."""
    by_initial = defaultdict(set)
    for mention in mentions:
        by_initial[mention.word.key[0]].add(mention.word.key)
    pairs = (pair for keys in by_initial.values() for pair in combinations(keys, 2))
    rivals = {spelling for pair in pairs if same(*pair) for spelling in pair}
    typed = Guess.objects.filter(key__in=rivals).values_list("key")
    return dict(typed.annotate(Count("player", distinct=True)))


def _store_words(agreed: Agreed) -> None:
    """Write only what differs."""
    fields = ["track_id", "category", "key", "label", "count"]
    wanted = {
        (track_id, word.category.value, word.key, word.label, word.count)
        for track_id, words in agreed.items()
        for word in words
    }
    rows = TrackWord.objects.filter(track__in=agreed)
    held = {row[1:]: row[0] for row in rows.values_list("pk", *fields)}
    TrackWord.objects.filter(pk__in=[held[row] for row in held.keys() - wanted]).delete()
    TrackWord.objects.bulk_create(
        TrackWord(**dict(zip(fields, row, strict=True))) for row in sorted(wanted - held.keys())
    )


def _store_votes(agreed: Agreed, tag_ids: Mapping[str, int]) -> None:
    """Each player behind a tag's word chose that tag, and was offered no other.

    They are known to be independent, so their judgements carry no address.
    """
    chosen = defaultdict(set)
    for track_id, words in agreed.items():
        for word in words:
            if word.category in DESCRIBING and word.key in tag_ids:
                for player_id in word.player_ids:
                    chosen[track_id, f"player {player_id}"].add(tag_ids[word.key])
    wanted = {(*who, tuple(sorted(tags))) for who, tags in chosen.items()}
    source = Judgement.Source.GAME
    rows = Judgement.objects.filter(track__in=agreed, source=source)
    held = {
        (track_id, tagger, tuple(tags)): pk
        for pk, track_id, tagger, tags in rows.values_list("pk", "track", "tagger", "chosen")
    }
    Judgement.objects.filter(pk__in=[held[row] for row in held.keys() - wanted]).delete()
    Judgement.objects.bulk_create(
        Judgement(track_id=track_id, source=source, tagger=tagger, offered=tags, chosen=tags)
        for track_id, tagger, tags in sorted(wanted - held.keys())
    )
