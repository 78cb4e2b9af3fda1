import re

from django.db import migrations, models

RELATIONS = {
    "was born in": "born in",
    "died in": "died in",
    "formed in": "formed in",
    "came from": "came from",
    "lived in": "lived in",
    "worked in": "worked in",
    "was buried in": "buried in",
    "had a work premiered in": "premiered in",
    "performed in": "performed in",
}
WITHOUT_DETAILS = {
    "chosen by a curator": ["pin"],
    "listeners here say that it suits": ["feedback", 1],
    "listeners here say that it does not suit": ["feedback", -1],
}


def as_data(sentence, place, musicians, tags):
    """Return the reason behind a sentence, or None if it is one that is no longer given."""

    def listed(text):
        return [tag for tag in re.split(", | and ", text) if tag in tags]

    if sentence in WITHOUT_DETAILS:
        return WITHOUT_DETAILS[sentence]
    if clash := re.fullmatch("comes last: it is (.+), and the place (.+)", sentence):
        return ["clash", *listed(clash[1]), "", *listed(clash[2])]
    if sentence.startswith("shares ") and (shared := listed(sentence.removeprefix("shares "))):
        return ["mood", *shared[:4]]
    for pk, name in musicians:
        for verb, relation in RELATIONS.items():
            if place.city and sentence == f"{name} {verb} {place.city}":
                return [relation, pk, place.city]
            if sentence == f"{name} {re.sub(' in$', ' at', verb)} {place.name}":
                return [relation, pk, ""]
    return None


def store_reasons_as_data(apps, schema_editor):
    """Keep every list's tracks and order, and have all reasons worked out afresh by a job."""
    tags = set(apps.get_model("tagging", "Tag").objects.values_list("name", flat=True))
    credited = {}
    credits = apps.get_model("catalog", "Credit").objects
    for track_id, *musician in credits.values_list("track", "musician", "musician__name"):
        credited.setdefault(track_id, []).append(musician)

    for name, field in [("Ranking", "entries"), ("Listing", "approved")]:
        lists = apps.get_model("recommendations", name).objects
        ids = list(lists.filter(**{f"{field}__isnull": False}).values_list("pk", flat=True))
        for start in range(0, len(ids), 500):
            rows = list(lists.filter(pk__in=ids[start : start + 500]).select_related("place"))
            for row in rows:
                for entry in getattr(row, field):
                    musicians = credited.get(entry[0], ())
                    why = (as_data(sentence, row.place, musicians, tags) for sentence in entry[2])
                    entry[2] = [reason for reason in why if reason]
            lists.bulk_update(rows, [field])

    if apps.get_model("recommendations", "Listing").objects.exists():
        apps.get_model("recommendations", "StaleMark").objects.create()
        apps.get_model("jobs", "Job").objects.create(
            kind="rank",
            title="Rank music for places",
            queue="ranking",
            arguments={"refresh": True},
        )


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_allow_long_arguments"),
        ("recommendations", "0002_feedback_and_one_ranking"),
    ]

    operations = [
        migrations.AddField(
            model_name="rule",
            name="note",
            field=models.CharField(
                blank=True,
                default="",
                help_text="For a pin: a sentence that visitors and apps are given as the first reason.",
                max_length=300,
                verbose_name="public note",
            ),
        ),
        migrations.RunPython(store_reasons_as_data),
    ]
