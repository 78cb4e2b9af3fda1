import pytest

from apps.tagging.places.facts import Facts
from apps.tagging.places.remembrance import mourning_words
from apps.tagging.places.sensitivity import by_words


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
        "Treblinka",
        "Maison des Esclaves",
        "Verdun",
        "Keats’s Grave",
        "Kaisergruft",
        "Großsteingrab Stöckheim",
        "Mogiła zbiorowa",
        "石舞台古墳",
        "Nhà tù Hỏa Lò",
    ],
)
def test_a_name_alone_shows_a_place_of_mourning(name):
    assert mourning_words(Facts(name))


@pytest.mark.parametrize(
    ("name", "kind", "description", "expected"),
    [
        ("St Anne's", "grave_yard", "", "remembrance"),
        ("Vught", "camp", "", "remembrance"),
        ("Lidice", "", "A village with a rose garden, razed after a massacre.", "remembrance"),
        ("Tyne Cot", "", "The largest cemetery of its kind.", "remembrance"),
        ("Abbey", "church", "A tall and splendid church on a hill, by a cemetery.", "worship"),
        ("Memorial Stadium", "stadium", "", "none"),
        ("Camp Nou", "stadium", "", "none"),
        ("Lakeside", "camp_site", "", "none"),
        ("Campo Santo Stefano", "square", "", "none"),
        ("Altın Kapı", "gate", "", "none"),
        ("Hiroshima Castle", "", "", "none"),
        ("Great Slave Lake", "", "", "none"),
        ("Kölner Dom", "", "", "worship"),
        ("浅草寺", "", "", "worship"),
        ("St Anne's", "place_of_worship", "", "worship"),
        ("St Anne's", "church", "The resting place of the murdered villagers.", "remembrance"),
        ("Paradiso", "church", "A former church with a dance floor.", "none"),
        ("St Anne's", "", "Parish church with a tall spire.", "worship"),
        ("The Bell", "", "Opposite the church, with a garden.", "none"),
        ("Grab and Go", "", "", "none"),
        ("Church Street", "", "", "none"),
        ("Temple Bar", "quarter", "", "none"),
        ("Gravensteen", "castle", "Here since time immemorial.", "none"),
    ],
)
def test_what_a_place_is_counts_for_more_than_what_it_mentions(name, kind, description, expected):
    assert by_words(Facts(name, kind, description=description)).sensitivity == expected


def test_the_words_are_given_as_the_place_spells_them():
    place = Facts("Płock", description="Były OBÓZ Koncentracyjny, dziś (miejsce Zagłady).")
    assert mourning_words(place) == ["Koncentracyjny", "Zagłady"]
