from django.db import migrations, models

from apps.core.batches import batches


def find_voices(apps, schema_editor):
    """The stored vectors hold all that is needed, so no audio is read again."""
    analyses = apps.get_model("tagging", "StoredAnalysis").objects.filter(tagger="default")
    if not analyses.exists():
        return
    import numpy as np

    from apps.tagging.taggers.listener.embedding import Embedder
    from apps.tagging.taggers.listener.labels import suggest_voice
    from apps.tagging.taggers.listener_vector import unpack

    analyses.filter(sound="speech").update(voice="voice")
    music = analyses.filter(extractor=Embedder.VERSION, sound="music")
    found = {"voice": [], "instrumental": [], None: []}
    for pk, vector in music.values_list("pk", "vector").iterator():
        found[suggest_voice(unpack(np.frombuffer(vector, "<f4")))].append(pk)

    tracks = apps.get_model("catalog", "Track").objects
    for voice in ["voice", "instrumental"]:
        for ids in batches(found[voice], 900):
            analyses.filter(pk__in=ids).update(voice=voice)
        hashes = analyses.filter(voice=voice).values("audio_hash")
        tracks.filter(audio_hash__in=hashes).update(suggested_voice=voice)


class Migration(migrations.Migration):
    dependencies = [("tagging", "0005_sensitivity_check")]

    operations = [
        migrations.AddField(
            model_name="storedanalysis",
            name="voice",
            field=models.CharField(
                blank=True,
                choices=[("voice", "Voice"), ("instrumental", "Instrumental")],
                max_length=20,
            ),
        ),
        migrations.RunPython(find_voices, migrations.RunPython.noop),
    ]
