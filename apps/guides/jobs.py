"""Keeping the bundles in step with the catalogue, and with the calendar."""

import hashlib
from datetime import date, timedelta

from django.core.files import File
from django.db import DatabaseError
from django.db.models import Sum
from django.utils import timezone

from apps.core.exceptions import ExpectedError
from apps.core.outages import disk_is_full
from apps.core.storage import media
from apps.core.storage.base import StorageError
from apps.core.storage.scratch import scratch_folder
from apps.guides.bundles.archive import check_size, pack
from apps.guides.bundles.availability import fault_of
from apps.guides.bundles.contents import Contents, contents_of
from apps.guides.bundles.subjects import no_room, unwanted
from apps.guides.models import Bundle
from apps.guides.models.bundles import end_of
from apps.jobs.kinds import job
from apps.jobs.models import Job, Queue, Status
from apps.jobs.progress import Progress

MAX_BYTES = 2 * 10**9  # Past 2 GiB, a zip needs extensions that some phones lack.
MAX_TOTAL_BYTES = 10 * 10**9  # Of curators' bundles, and as much again of apps'.
GATHER_S = 30
RENEWAL = timedelta(days=7)  # So a download lasts at least this long, where rights allow it.
RETRY_S = 600


def note_change() -> None:
    """Something that a bundle may hold has changed. Such changes are gathered into one run."""
    if Bundle.objects.exists():
        update_bundles.enqueue(delay_s=GATHER_S)


def hurry() -> None:
    """Somebody is waiting for a bundle. After a failure, their polling must not repeat it hotly."""
    last = Job.objects.filter(kind=update_bundles.name).exclude(finished_at=None).first()
    has_failed = last and last.status in {Status.FAILED, Status.CRASHED}
    try:
        update_bundles.enqueue(delay_s=GATHER_S if has_failed else 0)
    except DatabaseError as error:
        if not disk_is_full(error):  # A page that only shows a bundle must outlast a full disk.
            raise


@job("update_bundles", "Update offline bundles", Queue.IMPORTS)
def update_bundles(progress: Progress) -> None:
    """Build the bundles that are new, differ from what they should hold, or are running out."""
    wait_s: float | None = RETRY_S
    try:
        unwanted().delete()
        _delete_orphans()
        done: set[int] = set()
        # One that is asked for meanwhile goes next, as it has no file.
        while bundle := Bundle.objects.exclude(pk__in=done).order_by("file", "pk").first():
            done.add(bundle.pk)
            progress.begin(f"Checking {bundle}")
            progress.count(_update(bundle, progress))
        wait_s = _until_next_renewal_s()
    finally:
        if wait_s is not None:
            update_bundles.enqueue(delay_s=wait_s)
    if progress.errors and set(progress.counts) == {"failed"}:
        raise ExpectedError("No bundle could be built.")


def _update(bundle: Bundle, progress: Progress) -> str:
    row = Bundle.objects.filter(pk=bundle.pk)
    is_sound = bool(bundle.file) and media.exists(str(bundle.file)) and not fault_of(bundle)
    try:
        contents = contents_of(bundle)
        if is_sound and contents.digest == bundle.digest and not _is_renewable(bundle, contents):
            row.exclude(failure="").update(failure="")
            return "unchanged"
        _build(bundle, contents, progress)
        return "built"
    except StorageError:
        raise
    except ExpectedError as error:
        if str(error) != bundle.failure:
            progress.error(f"{bundle}: {error}")
        row.update(failure=str(error))
        if bundle.file and not is_sound:
            row.update(file="", size_bytes=0)
            media.delete(str(bundle.file))
        return "failed"


def _is_renewable(bundle: Bundle, contents: Contents) -> bool:
    assert bundle.expires_on
    is_ending = bundle.expires_on <= timezone.localdate() + RENEWAL
    return is_ending and contents.expires_on > bundle.expires_on


def _build(bundle: Bundle, contents: Contents, progress: Progress) -> None:
    """Store the new file, point the row at it, and only then delete the old."""
    others = bundle.peers.aggregate(size=Sum("size_bytes", default=0))
    if others["size"] + check_size(contents, MAX_BYTES) > MAX_TOTAL_BYTES:
        raise no_room(bundle, f"{MAX_TOTAL_BYTES / 10**9:g} GB of bundles")
    expires_on = contents.expires_on
    edition = {"version": bundle.version + 1, "built_at": timezone.now(), "expires_on": expires_on}
    with scratch_folder() as folder:
        draft = folder / "bundle.zip"
        pack(contents, edition | {"expires_at": end_of(expires_on)}, draft, progress)
        with draft.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            name = media.save(f"{Bundle.FOLDER}/{bundle.pk}.zip", File(file))
        size_bytes = draft.stat().st_size
    is_current = Bundle.objects.filter(pk=bundle.pk, version=bundle.version).update(
        file=name,
        size_bytes=size_bytes,
        sha256=sha256,
        holdings=contents.holdings,
        recordings=[str(one.audio) for one in contents.introductions],
        policies={pk: policy.terms for pk, policy in contents.policies.items() if policy.terms},
        digest=contents.digest,
        failure="",
        **edition,
    )
    if outdated := str(bundle.file) if is_current else name:
        media.delete(outdated)


def _delete_orphans() -> None:
    """Delete what a killed run left. No other run is writing, as only one runs at a time."""
    stored = {file.name for file in media.walk(Bundle.FOLDER)}
    for name in stored.difference(Bundle.objects.values_list("file", flat=True)):
        media.delete(name)


def _until_next_renewal_s() -> float | None:
    """Look again when a bundle enters its last week, and when one that rights hold back expires."""
    today = timezone.localdate()
    ends = Bundle.objects.exclude(file="").values_list("expires_on", flat=True)
    eves: list[date] = [
        end if end <= today + RENEWAL else end - RENEWAL - timedelta(days=1) for end in ends if end
    ]
    return (end_of(min(eves)) - timezone.now()).total_seconds() if eves else None
