from django.db import migrations

# Name, first year, last year, styles, genres.
ERAS = [
    ("antiquity", -800, 500, "Ancient Greek, Ancient Roman, Hellenistic", "ancient music"),
    (
        "the early Middle Ages",
        500,
        1150,
        "Byzantine, Carolingian, Ottonian, Anglo-Saxon, Visigothic, Romanesque, Norman",
        "medieval music, Gregorian chant, plainsong, Byzantine music",
    ),
    (
        "the later Middle Ages",
        1150,
        1500,
        "Gothic, Medieval, Mudéjar, Perpendicular",
        "medieval music, Gregorian chant, ars antiqua, ars nova, Trecento music",
    ),
    (
        "the Renaissance",
        1420,
        1620,
        "Renaissance, Mannerist, Mannerism, Tudor, Elizabethan, Jacobean, Manueline, Plateresque",
        "Renaissance music, madrigal",
    ),
    ("the Baroque era", 1600, 1760, "Baroque, Churrigueresque", "Baroque music"),
    ("the Rococo era", 1730, 1780, "Rococo", "galant music"),
    ("the Georgian era", 1714, 1830, "Georgian, Palladian, Regency", ""),
    (
        "the Classical era",
        1750,
        1830,
        "Neoclassical, Neoclassicism, Classicism, Classicist, Federal, Empire",
        "Classical period music",
    ),
    (
        "the Romantic era",
        1815,
        1900,
        "Romantic, Romanticism, Biedermeier, Victorian, Historicism, Historicist, Italianate, "
        "Gothic Revival, Neo-Gothic, Victorian Gothic, Carpenter Gothic, Greek Revival, "
        "Romanesque Revival, Neo-Romanesque, Richardsonian Romanesque, Renaissance Revival, "
        "Neo-Renaissance, Baroque Revival, Neo-Baroque, Byzantine Revival, Neo-Byzantine, "
        "Moorish Revival, Scottish Baronial",
        "Romantic music",
    ),
    ("the Second Empire", 1852, 1870, "Second Empire, Napoleon III", "Romantic music, operetta"),
    (
        "the Belle Époque",
        1871,
        1914,
        "Belle Époque, Beaux-Arts, Arts and Crafts, Edwardian, Edwardian Baroque, Chicago school",
        "Impressionist music, late Romantic music",
    ),
    (
        "the turn of the twentieth century",
        1890,
        1910,
        "Art Nouveau, Jugendstil, Secession, Secessionist, Modernisme, Modernista, "
        "Catalan Modernism, National Romantic",
        "Impressionist music, late Romantic music",
    ),
    (
        "the early twentieth century",
        1900,
        1940,
        "Colonial Revival, Tudor Revival, Mission Revival, Mediterranean Revival, Prairie School, "
        "Craftsman, Collegiate Gothic, Expressionist, Expressionism",
        "ragtime, Expressionist music",
    ),
    ("the Jazz Age", 1920, 1940, "Art Deco, Streamline Moderne", "jazz, swing, big band music"),
    (
        "the modernist era",
        1920,
        1975,
        "Modern, Modernism, Modernist, Bauhaus, International Style, Functionalism, "
        "Functionalist, Constructivism, Constructivist",
        "modernist music, serial music, 20th-century classical music",
    ),
    (
        "the post-war years",
        1945,
        1980,
        "Brutalism, Brutalist, Mid-century modern, Googie",
        "serial music, musique concrète",
    ),
    (
        "the late twentieth century",
        1970,
        2000,
        "Postmodern, Postmodernism, High-tech",
        "minimal music, minimalist music, postmodern music",
    ),
    (
        "recent decades",
        1990,
        2030,
        "Contemporary, Deconstructivism, Deconstructivist, Neo-futurism",
        "contemporary classical music",
    ),
]


def install(apps, schema_editor):
    Era = apps.get_model("knowledge", "Era")
    Era.objects.bulk_create(
        Era(name=name, first_year=first, last_year=last, styles=styles, genres=genres)
        for name, first, last, styles, genres in ERAS
    )


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0001_initial")]
    operations = [migrations.RunPython(install, migrations.RunPython.noop)]
