from django.db import migrations
from django.db.models import Q

from apps.catalog import licences

COMMONS = "From Wikimedia Commons"


def close_doubtful_licences(apps, schema_editor):
    tracks = apps.get_model("catalog", "Track").objects.order_by()
    for licence in list(
        tracks.filter(licence_is_open=True).values_list("licence", flat=True).distinct()
    ):
        if not licences.is_open(licence):
            tracks.filter(licence=licence).update(licence_is_open=False)

    from_commons = Q(attribution__contains=COMMONS) | Q(pk__in=_once_credited_to_commons(apps))
    for track in tracks.filter(from_commons, licence__iregex="^(public domain|pd)$"):
        if "licence" not in track.edited:
            if "attribution" not in track.edited:
                track.attribution = track.attribution.replace(
                    f". {track.licence}. {COMMONS}", f". {COMMONS}"
                )
            track.licence, track.licence_is_open = licences.WORK_ONLY, False
            track.save(update_fields=["licence", "licence_is_open", "attribution"])


def _once_credited_to_commons(apps):
    """A curator may have reworded the attribution, which the history then still holds."""
    edits = apps.get_model("curation", "Edit").objects.filter(kind="track")
    reworded = edits.filter(changes__has_key="attribution").values_list("item_id", "changes")
    return {pk for pk, changes in reworded if COMMONS in changes["attribution"][0]}


def ask_for_check(apps, schema_editor):
    if apps.get_model("catalog", "Track").objects.exists():
        apps.get_model("jobs", "Job").objects.create(
            kind="check_tracks",
            title="Check the tracks after an upgrade",
            queue="analysis",
        )


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_sound_hashes"),
        ("curation", "0002_imports_in_history"),
        ("jobs", "0003_previews_and_links"),
    ]

    operations = [
        migrations.RunPython(close_doubtful_licences, migrations.RunPython.noop),
        migrations.RunPython(ask_for_check, migrations.RunPython.noop),
    ]
