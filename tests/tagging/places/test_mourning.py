import pytest

from apps.tagging.places.mourning import Tone, tone_of


@pytest.mark.parametrize(
    "name",
    [
        "Highgate Cemetery",
        "Thiepval Memorial",
        "Dachau Concentration Camp",
        "Site of the Katyń Massacre",
        "Commonwealth War Graves",
        "Tomb of the Unknown Soldier",
        "Zentralfriedhof",
        "KZ-Gedenkstätte Neuengamme",
        "Kriegsgräberstätte Halbe",
        "Cimetière du Montparnasse",
        "Monument aux morts",
        "Camp d’internement de Gurs",
        "Cimitero Monumentale",
        "Monumento ai Caduti",
        "Cementerio de la Almudena",
        "Cemitério dos Prazeres",
        "Begraafplaats Zorgvlied",
        "Skogskyrkogården",
        "Cmentarz Powązkowski",
        "Olšanské hřbitovy",
        "Farkasréti temető",
        "Новодевичье кладбище",
        "Πρώτο Νεκροταφείο Αθηνών",
        "Monumento aos Mortos da Grande Guerra",
        "Spomenik palim borcima",
        "Pomník padlým",
        "Monumentul Eroilor",
        "Паметник на загиналите",
        "Pomnik Bohaterów Getta",
        "Brāļu kapi",
        "Village martyr d’Oradour-sur-Glane",
        "原爆死没者慰霊碑",
        "青山霊園",
    ],
)
def test_a_name_alone_shows_a_place_of_mourning(name):
    assert tone_of(name, "", "") == Tone.MOURNING


@pytest.mark.parametrize(
    ("name", "kind", "description", "tone"),
    [
        ("St Anne's", "grave_yard", "", Tone.MOURNING),
        ("Vught", "camp", "", Tone.MOURNING),
        ("Lidice", "", "A village with a rose garden, razed after a massacre.", Tone.MOURNING),
        ("Tyne Cot", "", "The largest cemetery of its kind.", Tone.MOURNING),
        ("Abbey", "church", "A tall and splendid church on a hill, by a cemetery.", Tone.SOMBRE),
        ("Memorial Stadium", "stadium", "", Tone.SOMBRE),
        ("Camp Nou", "stadium", "", Tone.SOMBRE),
        ("Lakeside", "camp_site", "", Tone.ANY),
        ("Campo Santo Stefano", "square", "", Tone.ANY),
        ("Altın Kapı", "gate", "", Tone.ANY),
        ("Gravensteen", "castle", "Here since time immemorial.", Tone.ANY),
    ],
)
def test_what_a_place_is_counts_for_more_than_what_it_mentions(name, kind, description, tone):
    assert tone_of(name, kind, description) == tone
