import io
from datetime import timedelta
from pathlib import Path
from random import Random

import av
import numpy as np
import pytest
import soundfile
from django.utils import timezone

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.models import Rights, Sound
from apps.game import clips, dealer
from apps.game.clip_audio import cut
from apps.game.engine.state import Seat
from apps.game.models import Clip, TrackWord
from apps.jobs.progress import Progress
from tests.factories import make_track, write_tune
from tests.game.factories import make_player, new_state, record_round, start_round


@pytest.fixture
def sounding_track(db, settings):
    settings.GAME_ROUND_S = 3
    write_tune(settings.MEDIA_ROOT / "tune.wav")

    def make(title, words=0, **fields):
        track = make_track(title, **{"audio": "tune.wav", "duration_s": 4, **fields})
        if words:
            TrackWord.objects.create(track=track, category="genre", key="rock", count=words)
        return track

    return make


def state_of(*players):
    state = new_state()
    state.seats = [*(Seat(player.pk) for player in players), Seat()][:2]
    return state


def test_a_track_that_is_deleted_while_it_is_cut_leaves_no_clip(sounding_track, settings):
    track = sounding_track("Gone")
    track.pk += 1  # As good as deleted, with its audio still there to be read.
    assert not clips.cut_clip(track, Random(0)).file
    assert [*Clip.objects.all(), *settings.MEDIA_ROOT.glob("clips/*")] == []


def test_clips_are_alike_in_size_and_carry_no_tags(tmp_path):
    with soundfile.SoundFile(tmp_path / "tagged.flac", "w", 48_000, 2) as tagged:
        tagged.title = "Secret Song"
        tagged.write(np.random.default_rng(0).uniform(-0.1, 0.1, (48_000 * 12, 2)))
    short = write_tune(tmp_path / "short.mp3", seconds=3)
    _, one = cut(tmp_path / "tagged.flac", 12, 5, Random(0))
    _, other = cut(short, 3, 5, Random(0))
    assert len(one) == len(other)
    assert b"Secret" not in one
    with av.open(io.BytesIO(other)) as clip:
        assert (clip.metadata, round(clip.duration / av.time_base)) == ({}, 5)


def test_a_clip_starts_at_its_offset_and_avoids_silence(tmp_path):
    seconds = np.arange(40 * 8000) / 8000
    rising = np.sin(2 * np.pi * (200 * seconds + 10 * seconds**2)) * (seconds > 10)
    soundfile.write(tmp_path / "rising.wav", rising / 2, 8000)
    offsets = set()
    for seed in range(5):
        offset_s, mp3 = cut(tmp_path / "rising.wav", 40, 4, Random(seed))
        samples, rate = soundfile.read(io.BytesIO(mp3))
        pitch_hz = np.abs(np.fft.rfft(samples[3 * rate : 4 * rate, 0])).argmax()
        assert pitch_hz == pytest.approx(200 + 20 * (offset_s + 3.5), abs=15)
        offsets.add(offset_s)
    assert len(offsets) == 5

    soundfile.write(tmp_path / "silent.wav", 0 * rising, 8000)
    with pytest.raises(UnreadableAudioError):
        cut(tmp_path / "silent.wav", 40, 4, Random(0))


def test_only_cleared_music_is_dealt_with_the_least_data_first(sounding_track):
    sounding_track("Withheld", rights=Rights.WITHHELD)
    sounding_track("Expired", rights_until=timezone.localdate() - timedelta(days=1))
    sounding_track("Speech", sound=Sound.SPEECH)
    sounding_track("Missing", audio="missing.wav")
    state = state_of(make_player(), make_player())
    assert dealer.deal(state, Random(0)) is None

    for title, words in [("Rich", 9), ("Bare", 0), ("Thin", 2)]:
        sounding_track(title, words)
    titles = []
    for _ in range(4):
        start_round(state, deal=dealer.deal(state, Random(0)))
        titles.append(state.round.deal.title)
        state.phase = "dealing"
    assert titles == ["Bare", "Thin", "Rich", "Bare"]


def test_a_track_that_a_player_has_seen_revealed_comes_last(sounding_track):
    ada = make_player()
    record_round(sounding_track("Known"), {ada: "rock"})
    sounding_track("New", words=5)
    assert dealer.deal(state_of(ada), Random(0)).title == "New"


def test_a_clip_that_was_withdrawn_or_lost_since_its_deal_may_not_be_played(sounding_track):
    track = sounding_track("Air")
    dealt = dealer.deal(state_of(make_player()), Random(0))
    assert dealer.may_be_played(dealt)
    type(track).objects.update(rights=Rights.WITHHELD)
    assert not dealer.may_be_played(dealt)
    track.save()
    Path(Clip.objects.get().file.path).unlink()
    assert not dealer.may_be_played(dealt)
    assert dealer.may_be_played(dealer.deal(state_of(make_player()), Random(0)))


def test_the_stock_follows_need_and_worn_clips_are_pruned(sounding_track, monkeypatch):
    monkeypatch.setattr(clips, "STOCK", 2)
    bare = sounding_track("Bare")
    for title, words in [("Thin", 1), ("Rich", 9)]:
        sounding_track(title, words)

    def restocked():
        clips.restock(Progress(), Random(0))
        return sorted(clip.track.title for clip in clips.in_stock())

    assert restocked() == restocked() == ["Bare", "Thin"]
    worn = bare.clips.get()
    for _ in range(clips.ROUNDS_PER_CLIP):
        record_round(bare, {}, clip=worn)
    sounding_track("New")
    assert restocked() == ["Bare", "New"]
    assert clips.prune() == 0  # A game may still be playing them.

    Clip.objects.exclude(retired_at=None).update(retired_at=timezone.now() - timedelta(hours=1))
    assert clips.prune() == 2
    assert not Path(worn.file.path).exists()
    assert bare.rounds.count() == clips.ROUNDS_PER_CLIP
