"""Small builders for test data."""

import hashlib
import uuid
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
import soundfile
from django.utils import timezone

from apps.catalog.models import Credit, Genre, Musician, Place, Rights, Role, Track
from apps.core import changes
from apps.core.versioned_cache import renew
from apps.guides.jobs import update_bundles
from apps.jobs.models import Job, Status
from apps.jobs.runner import run_queued
from apps.recommendations.jobs import rank, rank_edits
from apps.tagging.models import Decision, Judgement, Prediction, Tag
from apps.tagging.profiles import kind_of


@contextmanager
def as_if_settled():
    """Write a test's starting point without the marks and jobs that an edit would leave.

    The changes are gathered and never reported. Unlike a patch, that concerns only this thread.
    """
    token = changes._gathered.set({})
    try:
        yield
    finally:
        changes._gathered.reset(token)


def tag_ids(words):
    """Return the ids of "Calm Sad"."""
    return sorted(Tag.objects.get(name=word).pk for word in words.split())


@as_if_settled()
def make_place(name="Old Church", tags="", **fields):
    """Make a place that has been checked, and found not to be sensitive."""
    place = Place.objects.create(name=name, **{"suggested_sensitivity": "none", **fields})
    if tags:
        decide(place, tags)
    renew("places", "place names")
    return place


@as_if_settled()
def make_track(title="Air", composer="", performer="", tags="", genre="", **fields):
    """Make a cleared track with no audio file behind it."""
    track = Track.objects.create(
        **{
            "title": title,
            "audio_hash": hashlib.sha256(title.encode()).hexdigest(),
            "file_name": f"{title}.mp3",
            "duration_s": 30,
            "rights": Rights.CLEARED,
            "genre": Genre.objects.get(name=genre) if genre else None,
            **fields,
        }
    )
    for role, name in [(Role.COMPOSER, composer), (Role.PERFORMER, performer)]:
        if name:
            musician, _ = Musician.objects.get_or_create(name=name)
            Credit.objects.create(track=track, musician=musician, role=role)
    if tags:
        decide(track, tags)
    return track


@as_if_settled()
def decide(item, accepted="", rejected="", **fields):
    return Decision.objects.create(
        **{kind_of(item): item}, accepted=tag_ids(accepted), rejected=tag_ids(rejected), **fields
    )


@as_if_settled()
def judge(item, chosen, offered=None, **fields):
    return Judgement.objects.create(
        **{kind_of(item): item, "tagger": uuid.uuid4().hex, "source": "import", **fields},
        chosen=tag_ids(chosen),
        offered=tag_ids(offered) if offered else [tag.pk for tag in Tag.objects.all()],
    )


@as_if_settled()
def predict(item, words):
    ids = tag_ids(words)
    return Prediction.objects.create(
        **{kind_of(item): item}, predicted=ids, probabilities=dict.fromkeys(ids, 0.9)
    )


def write_tune(path, seed=0, seconds=4.0, rate=22050):
    """Write a few random notes, different for each seed, in the format that the suffix names."""
    time = np.arange(rate // 4) / rate
    pitches = 220 * 2 ** (np.random.default_rng(seed).integers(24, size=int(seconds * 4) + 1) / 12)
    notes = [
        np.exp(-6 * time) * sum(np.sin(2 * np.pi * hz * n * time) / n for n in (1, 2, 3))
        for hz in pitches
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.3 * np.concatenate(notes)[: int(seconds * rate)], rate)
    return path


def run_jobs(*kinds):
    """Run the waiting jobs, of these kinds or of any, and those that they ask for, as a worker."""
    waiting = Job.objects.filter(status=Status.QUEUED).order_by("pk")
    # Each run asks for the next renewal of the bundles, days ahead.
    soon = timezone.now() + timedelta(minutes=1)
    waiting = waiting.exclude(kind=update_bundles.name, due_at__gt=soon)
    if rank in kinds:  # As `worker ranking` serves both.
        kinds += (rank_edits,)
    if kinds:
        waiting = waiting.filter(kind__in=[kind.name for kind in kinds])
    while job := waiting.first():
        run_queued(job.pk)
        job.refresh_from_db()
        assert job.status != Status.CRASHED, job.failure
