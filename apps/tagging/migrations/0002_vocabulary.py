from django.db import migrations

WORDS = {
    "emotion": "Affectionate Agitated Animated Bouncy Calm Energetic Melancholic Sad Sentimental "
    "Serene Spiritual Strong Tender Thrilling",
    "physical": "Ancient Modern Bright Dark Colorful Heavy Lightweight Open Cold Warm",
}
OPPOSITES = [
    ("Sad", "Bouncy"),
    ("Melancholic", "Bouncy"),
    ("Calm", "Agitated"),
    ("Serene", "Agitated"),
]


def install(apps, schema_editor):
    Tag = apps.get_model("tagging", "Tag")
    tags = {
        name: Tag.objects.create(name=name, installed_as=name, group=group)
        for group, names in WORDS.items()
        for name in names.split()
    }
    for one, other in OPPOSITES:
        # A migration's models do not mirror a symmetrical relation.
        tags[one].opposites.add(tags[other])
        tags[other].opposites.add(tags[one])


class Migration(migrations.Migration):
    dependencies = [("tagging", "0001_initial")]
    operations = [migrations.RunPython(install, migrations.RunPython.noop)]
