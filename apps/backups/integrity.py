"""Comparing the stored files with the database, while the site runs."""

from dataclasses import dataclass, field

from django.apps import apps

from apps.backups import inventory, jobs
from apps.backups.inventory import named_files, sha256_of_stored
from apps.backups.threads import in_threads
from apps.core.storage import media
from apps.core.storage.integrity import is_altered
from apps.jobs.progress import Progress
from apps.jobs.runner import release_abandoned


@dataclass
class Findings:
    checked: int = 0
    # Each of the two maps a file's name to its row.
    missing: dict[str, str] = field(default_factory=dict)
    altered: dict[str, str] = field(default_factory=dict)
    orphaned: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)


def check_files(progress: Progress, *, delete_orphans: bool = False) -> Findings:
    media.check_owner()
    named = named_files(apps.get_models())
    findings = Findings(checked=len(named))
    for name, sha256 in in_threads(sha256_of_stored, named, progress, "Reading files"):
        if sha256 is None:
            findings.missing[name] = named[name]
        elif is_altered(name, sha256):
            findings.altered[name] = named[name]
    if findings.missing:  # A file goes only after its row, which may have gone since.
        named = named_files(apps.get_models())
        findings.missing = {
            name: named[name]
            for name in findings.missing
            if name in named and not media.exists(name)
        }

    progress.begin("Looking for orphans")
    release_abandoned()  # Or a job that died with no server to notice would seem to be at work.
    suspects = inventory.unnamed(media.walk())
    in_hand = jobs.awaiting_clearing_up(suspects)
    found = inventory.confirmed(suspects, but_for=jobs.clear_up.name)
    in_hand |= jobs.awaiting_clearing_up(found)
    deleted = inventory.delete(found) if delete_orphans else []
    findings.deleted = [file.name for file in deleted]
    left = set(found) - set(deleted) - in_hand
    findings.orphaned = sorted(file.name for file in left)
    return findings
