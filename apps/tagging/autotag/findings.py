"""Copying what analysis found, apart from tags, to the tracks."""

from apps.catalog.models import Genre, Sound, Track
from apps.core.batches import batches
from apps.core.changes import gathered
from apps.core.transactions import lock_rows
from apps.tagging.autotag.analyses import UNREADABLE
from apps.tagging.models import StoredAnalysis, TaggerName

FIELDS = ["sound", "loudness_lufs", "suggested_genre_id", "suggested_voice"]
SAVED_AT_ONCE = 500


def record_findings() -> int:
    """Bring each track's sound, loudness and suggestions up to date; return how many changed.

    A suggestion is kept for every track, so that it is there when a curator clears their choice.
    """
    genre_ids = {name.casefold(): pk for pk, name in Genre.objects.values_list("pk", "name")}
    findings = {}
    # The default tagger's come last and prevail: the paper's cannot tell speech from music.
    for tagger in [TaggerName.PAPER, TaggerName.DEFAULT]:
        analyses = StoredAnalysis.objects.filter(tagger=tagger).exclude(sound=UNREADABLE)
        for audio_hash, sound, loudness_lufs, genre, voice in analyses.values_list(
            "audio_hash", "sound", "loudness_lufs", "genre", "voice"
        ):
            findings[audio_hash] = [sound, loudness_lufs, genre_ids.get(genre.casefold()), voice]

    overruled = Track.objects.filter(edited__icontains='"sound"')
    for audio_hash, sound in overruled.values_list("audio_hash", "sound"):
        if audio_hash in findings:
            findings[audio_hash][0] = sound

    whole = Track.objects.exclude(sound=Sound.CUT_SHORT).order_by()  # No analysis can hear a cut.
    changes = [
        (pk, findings[audio_hash])
        for pk, audio_hash, *held in whole.values_list("pk", "audio_hash", *FIELDS)
        if findings.get(audio_hash, held) != held
    ]
    for part in batches(changes, SAVED_AT_ONCE):
        with gathered():
            ids = lock_rows(whole.filter(pk__in=dict(part)))
            chosen = dict(overruled.filter(pk__in=ids).values_list("pk", "sound"))  # As of now.
            for pk, (heard, *rest) in part:
                values = zip(FIELDS, [chosen.get(pk, heard), *rest], strict=True)
                whole.filter(pk=pk).update(**dict(values))
    return len(changes)
