"""Apart from 0003, as PostgreSQL builds no index in a transaction that changed the rows."""

from django.db import migrations
from django.db.models import F, Sum


def find_pair_scores(apps, schema_editor):
    """Whoever left first had matched only with their partner, and so has the pair's points."""
    Game = apps.get_model("game", "Game")
    Guess = apps.get_model("game", "Guess")
    Game.objects.filter(had_stand_in=False).update(pair_score=F("score"))
    scored = Guess.objects.filter(round__game__had_stand_in=True, points__gt=0)
    totals = {}
    for game_id, _, points in scored.values_list("round__game", "player").annotate(Sum("points")):
        totals.setdefault(game_id, []).append(points)
    for game_id, points in totals.items():
        if len(points) == 2:
            Game.objects.filter(pk=game_id).update(pair_score=min(points))


def recount_words(apps, schema_editor):
    """The default blocks and the translations apply to past games too."""
    Recount = apps.get_model("game", "Recount")
    Round = apps.get_model("game", "Round")
    played = set(Round.objects.values_list("track", flat=True))
    played -= set(Recount.objects.values_list("track", flat=True))
    Recount.objects.bulk_create(Recount(track_id=track_id) for track_id in sorted(played))


class Migration(migrations.Migration):
    dependencies = [
        ("game", "0003_pair_score_and_allowed_words"),
    ]

    operations = [
        migrations.RunPython(find_pair_scores, migrations.RunPython.noop),
        migrations.RunPython(recount_words, migrations.RunPython.noop),
    ]
