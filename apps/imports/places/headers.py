"""The headers that mean each column of a sheet of places. An earlier one is preferred.

Case, accents, spaces and punctuation make no difference.
"""

from collections.abc import Sequence

from apps.core import languages
from apps.core.texts import english_name_of, key_of
from apps.imports import stamps

_LANGUAGES = ["en", "de", "fr", "it", "es", "pt", "nl", "pl", "cs", "sv", "da", "fi", "hu"]
_LANGUAGES += languages.known()
_DBF_NAME_LENGTH = 10  # A shapefile cuts its headers there.


def _headers(*lines: str, qualified: Sequence[str] = ()) -> list[str]:
    """Split at commas, and add each with the qualifiers, as in "Name (DE)"."""
    plain = [header for line in lines for header in line.split(", ")]
    cut = [header[:_DBF_NAME_LENGTH] for header in plain if header.isalpha()]
    return list(dict.fromkeys([*plain, *cut, *(f"{h} {q}" for q in qualified for h in plain)]))


def _in_language(language: str, lines: Sequence[str]) -> list[str]:
    """Return headers such as "Bezeichnung (EN)" and "Name (German)"."""
    names = language, languages.tag(language), english_name_of(language)
    return [f"{header} {name}" for line in lines for header in line.split(", ") for name in names]


_NAMES = [
    "place name, place, title, site name, nom, nome, nombre, name, business name",
    "bezeichnung, titel, objektname, sehenswürdigkeit, nom du lieu, nom du site, titre",
    "intitulé, appellation, dénomination, libellé, denominazione, titolo, denominación, título",
    "designação, naam, nazwa, nazwa obiektu, název, názov, naziv, ime, namn, navn, nimi, név",
    "megnevezés, nume, denumire, название, наименование, назва, όνομα, ονομασία, 名称, 名前",
]
_DESCRIPTIONS = [
    "desc, beschreibung, description, kurzbeschreibung",
    "short description, descriptif, descrizione, descripción, descrição, beschrijving",
    "omschrijving, opis, popis, beskrivning, beskrivelse, kuvaus, leírás, descriere, описание",
    "опис, περιγραφή, 説明, 概要",
]
_DEGREES = "wgs84", "dd", "deg", "decimal", "dezimal", "gps"

COLUMNS = {
    "name": _headers("name en", *_NAMES, qualified=_LANGUAGES),
    "latitude": _headers(
        "lat, breitengrad, latitud, latitudine, y, latitude, geographische breite, geogr breite",
        "geografische breite, breite, breedtegraad, szerokość geograficzna, szerokość, šířka",
        "zeměpisná šířka, zemepisná šírka, breddgrad, breddegrad, leveysaste, szélesség, широта",
        "γεωγραφικό πλάτος, 緯度, gps lat, geo lat, point y, y coord, coord y, ylat, northing",
        qualified=_DEGREES,
    ),
    "longitude": _headers(
        "lon, lng, long, längengrad, longitud, longitudine, x, longitude, laengengrad",
        "geographische länge, geogr länge, geografische länge, länge, laenge, lengtegraad",
        "długość geograficzna, długość, zeměpisná délka, délka, zemepisná dĺžka, längdgrad",
        "længdegrad, lengdegrad, pituusaste, hosszúság, долгота, довгота, γεωγραφικό μήκος, 経度",
        "gps lon, gps lng, geo lon, point x, x coord, coord x, xlong, easting",
        qualified=_DEGREES,
    ),
    "coordinates": _headers(
        "coords, coord, lat lon, lat lng, lat long, koordinaten, coordonnées, coordinate",
        "coordenadas, coördinaten, współrzędne, souřadnice, koordinater, координаты, geo point 2d",
        "wkt, geometry, geom, the geom, wkt geom, geometrie, geometria, geo shape",
        qualified=["gps"],
    ),
    "crs": _headers("epsg, srid"),
    "address": _headers(
        "addr full, full address, adresse, anschrift, indirizzo, dirección, morada, endereço",
        "adres, adresa, adress, osoite, cím, адрес, адреса, διεύθυνση",
    ),
    "city": _headers(
        "town, addr city, stadt, ville, municipality, locality, ort, ortschaft, gemeinde, commune",
        "localité, città, comune, località, ciudad, municipio, localidad, población, cidade",
        "localidade, concelho, stad, plaats, woonplaats, gemeente, miasto, miejscowość, město",
        "obec, kommun, kommune, kaupunki, város, település, oraș, localitate, город, місто, πόλη",
        "市区町村",
    ),
    "country_code": _headers("iso, iso code, ländercode, code pays"),
    "country": _headers(
        "addr country, pays, land, staat, paese, nazione, país, kraj, państwo, země, stát, krajina",
        "država, maa, ország, țara, страна, країна, χώρα, 国",
    ),
    "year": _headers(
        "year built, built, baujahr, construction year, jahr, erbaut, bauzeit, entstehungszeit",
        "année de construction, année, date de construction, anno di costruzione, anno",
        "año de construcción, ano de construção, año, bouwjaar, jaar, rok budowy, rok powstania",
        "rok výstavby, rok, byggår, byggeår, år, rakennusvuosi, vuosi, építés éve, év",
        "anul construcției, год постройки, год, рік, έτος, 建築年, 年",
        "century, jahrhundert, siècle, secolo, siglo, século, eeuw, století",
    ),
    "year_precision": [],
    "style": _headers(
        "architectural style, building architecture, stil, baustil, style architectural, stile",
        "estilo, stijl, bouwstijl, styl, sloh, tyyli, stílus, стиль, ρυθμός, 様式",
    ),
    "kind": _headers(
        "osm kind, type, category, kategorie, typ, art, catégorie, categoria, tipo, tipologia",
        "soort, kategoria, rodzaj, druh, kategori, tyyppi, luokka, típus, tip, категория, тип",
        "категорія, κατηγορία, 種類, 分類",
    ),
    "description": _headers(
        "description en, short description en", *_DESCRIPTIONS, qualified=_LANGUAGES
    ),
    **{
        key_of(text, language): _in_language(language, lines)
        for language in languages.known()
        for text, lines in [("name", _NAMES), ("description", _DESCRIPTIONS)]
    },
    "picture": _headers(
        "pictures, image, images, photo, photos, image url, photo url, picture url, bild, bilder",
        "bild url, bilddatei, foto, foto url, immagine, imagen, imagem, afbeelding, zdjęcie",
        "obrázek, fotografia, фото, 画像, 写真, wikimedia commons, commons",
    ),
    "picture_credit": _headers(
        "image credit, photo credit, credit, photographer, bildnachweis, bildrechte, fotograf",
        "crédit photo, photographe, fotografo, fotograaf, autor zdjęcia",
    ),
    "picture_licence": _headers(
        "picture license, image licence, image license, photo licence, photo license, bildlizenz"
    ),
    "picture_caption": _headers("caption, bildunterschrift, légende, didascalia, pie de foto"),
    "tags": [],
    "iri": _headers("graph iri, uri, wikidata, qid"),
    "is_published": _headers(
        "published, veröffentlicht, publié, pubblicato, publicado, gepubliceerd, opublikowany"
    ),
    "sensitivity": [],
    "music_policy": [],
    "source_id": _headers("osm id, id no"),
    "id": _headers(
        "place id, site id, poi id, object id, objekt id, record id, external id, asset id",
        "identifier, ref, reference, kennung, identifiant, identificativo, identificador",
        "id obiektu, identyfikator, id objektu",
    ),
    "uuid": [],
    "profile": [],  # Exports show the best evidence here, for reading only.
    "suggested_sensitivity": [],  # Likewise.
    stamps.COLUMN: [],
}
REQUIRED = [["name"]]
