"""The few relations that we use, and what DBpedia and Wikidata call them."""

import re
from enum import StrEnum


class Relation(StrEnum):
    # From a musician to somewhere.
    BORN_IN = "born in"
    DIED_IN = "died in"
    FORMED_IN = "formed in"
    CAME_FROM = "came from"
    LIVED_IN = "lived in"
    WORKED_IN = "worked in"
    BURIED_IN = "buried in"
    CITIZEN_OF = "citizen of"
    PREMIERED_IN = "premiered in"
    PERFORMED_IN = "performed in"
    # From a place to a musician.
    NAMED_AFTER = "named after"
    # From a work to its composer, to somewhere, and to a number such as "BWV 244".
    COMPOSED_BY = "composed by"
    FIRST_HEARD_IN = "first heard in"
    NUMBERED = "numbered"
    # From a place or an area to a larger one.
    LOCATED_IN = "located in"
    NEAR = "near"
    COUNTRY = "country"
    # To a year.
    BORN = "born"
    DIED = "died"
    BEGAN = "began"
    OPENED = "opened"
    ACTIVE_FROM = "active from"
    ACTIVE_UNTIL = "active until"
    # To a style, a genre, or a class of either.
    STYLE = "style"
    GENRE = "genre"
    MOVEMENT = "movement"
    CATEGORY = "category"
    BROADER = "broader"
    DESCRIBED = "described"
    # What something is, and how well known.
    IS_A = "is a"
    TYPE = "type"  # Finer than a `Kind`: the key of a class, such as that of cemeteries.
    OCCUPATION = "occupation"
    INSTRUMENT = "instrument"
    MEMBER = "member"
    MENTIONED = "mentioned"
    SITELINKS = "sitelinks"
    SAME_AS = "same as"
    MUSICBRAINZ = "musicbrainz"
    POSITION = "position"  # Latitude and longitude, with a space between.
    PICTURE = "picture"  # The name of a file on Wikimedia Commons.
    # What it is called. All but the first are the index of names.
    LABEL = "label"
    RESEMBLES = "resembles"  # A name that is close to its own, but is not one of them.
    NAME = "name"
    SURNAME = "surname"


class Bond(StrEnum):
    """What else may join a musician to a place. No single fact states these."""

    NAME = "name"  # The place is named after them.
    MENTION = "mention"  # Its description speaks of them.
    PREMIERE = "premiere"  # The track is of a work that was first heard there.
    YEAR = "year"
    ROUGH_YEAR = "rough year"  # The place is from about then.
    ERA = "era"
    AREA = "area"  # No more than its region or its country.


class Kind(StrEnum):
    MUSICIAN = "musician"
    PERSON = "person"
    NON_MUSICIAN = "non-musician"
    BUILDING = "building"
    CITY = "city"
    REGION = "region"
    FORMER_STATE = "former state"
    GENRE = "genre"


# Labels are fetched in these.
LANGUAGES = ("en", "de", "fr", "es", "it", "pl", "ja", "zh")

DBO = "http://dbpedia.org/ontology/"
WDT = "http://www.wikidata.org/prop/direct/"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"
SUBJECT = "http://purl.org/dc/terms/subject"
SITELINKS = "http://wikiba.se/ontology#sitelinks"

# The properties of each relation: first DBpedia's, then Wikidata's.
_PROPERTIES = {
    Relation.BORN_IN: ("birthPlace", "P19"),
    Relation.DIED_IN: ("deathPlace", "P20"),
    Relation.FORMED_IN: ("foundationPlace", "P740"),
    Relation.CAME_FROM: ("hometown origin", ""),
    Relation.LIVED_IN: ("residence", "P551"),
    Relation.WORKED_IN: ("employer", "P937 P108"),
    Relation.BURIED_IN: ("restingPlace placeOfBurial", "P119"),
    Relation.CITIZEN_OF: ("nationality citizenship", "P27"),
    Relation.LOCATED_IN: (
        "location locationCity city isPartOf district region state province county municipality",
        "P131 P276",
    ),
    Relation.NEAR: ("nearestCity", ""),
    Relation.COUNTRY: ("country locationCountry", "P17"),
    Relation.BORN: ("birthYear birthDate", "P569"),
    Relation.DIED: ("deathYear deathDate", "P570"),
    Relation.BEGAN: (
        "yearOfConstruction buildingEndDate buildingEndYear completionDate foundingDate "
        "foundingYear formationDate formationYear",
        "P571",
    ),
    Relation.OPENED: ("openingDate openingYear buildingStartDate buildingStartYear", "P1619"),
    Relation.ACTIVE_FROM: ("activeYearsStartYear activeYearsStartDate", "P2031"),
    Relation.ACTIVE_UNTIL: ("activeYearsEndYear activeYearsEndDate", "P2032 P576"),
    Relation.STYLE: ("architecturalStyle", "P149"),
    Relation.GENRE: ("genre", "P136"),
    Relation.MOVEMENT: ("movement era", "P135 P2348"),
    Relation.BROADER: ("", "P279"),
    Relation.DESCRIBED: ("abstract description", ""),
    Relation.IS_A: ("", "P31"),
    Relation.TYPE: ("type buildingType", ""),
    Relation.OCCUPATION: ("occupation profession", "P106"),
    Relation.INSTRUMENT: ("instrument", "P1303"),
    Relation.MEMBER: ("bandMember formerBandMember", "P527"),
    Relation.MENTIONED: ("associatedBand associatedMusicalArtist influencedBy", "P737"),
    Relation.NAMED_AFTER: ("", "P138"),
    Relation.COMPOSED_BY: ("", "P86"),
    Relation.FIRST_HEARD_IN: ("", "P4647"),
    Relation.NUMBERED: ("", "P528"),
    Relation.MUSICBRAINZ: ("", "P434"),
    Relation.POSITION: ("", "P625"),
    Relation.PICTURE: ("", "P18"),
}
RELATIONS = {
    **{DBO + name: r for r, (names, _) in _PROPERTIES.items() for name in names.split()},
    **{WDT + name: r for r, (_, names) in _PROPERTIES.items() for name in names.split()},
    RDF_TYPE: Relation.IS_A,
    SAME_AS: Relation.SAME_AS,
    RDFS + "label": Relation.LABEL,
    RDFS + "comment": Relation.DESCRIBED,
    SKOS + "prefLabel": Relation.LABEL,
    SKOS + "altLabel": Relation.NAME,
    SKOS + "hiddenLabel": Relation.RESEMBLES,
    SKOS + "broader": Relation.BROADER,
    "http://xmlns.com/foaf/0.1/name": Relation.NAME,
    SUBJECT: Relation.CATEGORY,
    SITELINKS: Relation.SITELINKS,
}

TIES = (
    Relation.BORN_IN,
    Relation.DIED_IN,
    Relation.FORMED_IN,
    Relation.CAME_FROM,
    Relation.LIVED_IN,
    Relation.WORKED_IN,
    Relation.BURIED_IN,
    Relation.CITIZEN_OF,
    Relation.PREMIERED_IN,
    Relation.PERFORMED_IN,
)
WHEREABOUTS = (Relation.LOCATED_IN, Relation.NEAR, Relation.COUNTRY)
YEARS = (
    Relation.BORN,
    Relation.DIED,
    Relation.BEGAN,
    Relation.OPENED,
    Relation.ACTIVE_FROM,
    Relation.ACTIVE_UNTIL,
)

_CLASSES = {
    Kind.MUSICIAN: (
        "MusicalArtist Band ClassicalMusicArtist Guitarist Instrumentalist MusicComposer Singer",
        "Q215380 Q5741069 Q2088357 Q9212979 Q281643 Q641066 Q216337 Q215048 Q42998 Q131186 "
        "Q56816954 Q207338",
    ),
    Kind.PERSON: ("Person", "Q5"),
    Kind.NON_MUSICIAN: (
        "Architect Poet Writer Painter Philosopher Scientist Athlete Politician Company Work "
        "Album Single Song Film Book",
        "Q482994 Q134556 Q7366 Q11424 Q4167410",
    ),
    Kind.BUILDING: (
        "ArchitecturalStructure Building HistoricBuilding HistoricPlace Museum Castle Monument "
        "ReligiousBuilding Church Venue Theatre Bridge Park",
        "Q41176 Q811979 Q16970 Q2977 Q23413 Q16560 Q33506 Q207694 Q39614 Q24354 Q153562 "
        "Q1060829 Q483110 Q4989906 Q12280 Q22698 Q19844914",
    ),
    Kind.CITY: (
        "City Town Village",
        "Q515 Q1549591 Q1637706 Q1093829 Q5119 Q3957 Q532 Q7930989 Q42744322 Q22865 Q484170 "
        "Q747074 Q262166 Q70208 Q2074737 Q667509 Q5153359 Q15127012 Q2039348",
    ),
    Kind.REGION: (
        "AdministrativeRegion Region Province State Country Continent",
        "Q35657 Q1221156 Q261543 Q23058 Q180673 Q1138494 Q10864048 Q82794 Q6256 Q3624078 Q5107",
    ),
    Kind.FORMER_STATE: ("HistoricalCountry", "Q3024240 Q48349 Q26830017 Q19953632"),
    Kind.GENRE: ("MusicGenre", "Q188451"),
}
KINDS = {
    **{DBO + name: k for k, (names, _) in _CLASSES.items() for name in names.split()},
    **{f"wd:{name}": k for k, (_, names) in _CLASSES.items() for name in names.split()},
}

# DBpedia's classes that say what a place is like, and Wikidata's that matter even with no label.
_DBPEDIA_TYPES = (
    "Beach Bridge Castle Cave Cemetery Church ConcentrationCamp Fort Garden GraveMonument Lake "
    "Library Lighthouse Memorial Monastery Mosque Mountain Museum Park Prison Restaurant Shrine "
    "Skyscraper Stadium Synagogue Temple Theatre Zoo"
)
TYPE_NAMES = {
    **{DBO + name: re.sub(r"\B(?=[A-Z])", " ", name).lower() for name in _DBPEDIA_TYPES.split()},
    "wd:Q152081": "concentration camp",
    "wd:Q328468": "Nazi concentration camp",
    "wd:Q153813": "extermination camp",
    "wd:Q2583015": "ghetto",
    "wd:Q40357": "prison",
    "wd:Q5003624": "memorial",
    "wd:Q575759": "war memorial",
    "wd:Q39614": "cemetery",
    "wd:Q1241568": "military cemetery",
    "wd:Q200141": "necropolis",
    "wd:Q162875": "mausoleum",
    "wd:Q381885": "tomb",
    "wd:Q16970": "church building",
    "wd:Q2977": "cathedral",
    "wd:Q44613": "monastery",
    "wd:Q32815": "mosque",
    "wd:Q34627": "synagogue",
    "wd:Q5393308": "Buddhist temple",
    "wd:Q842402": "Hindu temple",
    "wd:Q845945": "Shinto shrine",
}

MUSICAL_ROLE = re.compile(
    r"\b(?:composer|musician|singer|singing|songwriter|vocalist|conductor|conducting|bandleader|"
    r"kapellmeister|rapper|rapping|disc jockey|dj|record producer|drummer|trumpeter|troubadour|"
    r"soprano|contralto|countertenor|tenor|baritone|(?:pian|organ|violin|viol|cell|guitar|bass|"
    r"harpsichord|keyboard|flut|flaut|obo|clarinett?|saxophon|trombon|luten|harp|percussion|"
    r"instrumental)ist)s?\b",
    re.IGNORECASE,
)
# A neighbourhood fetched from Wikidata often lacks the labels of occupations.
MUSICAL_OCCUPATIONS = {
    f"wd:Q{number}"
    for number in (
        *(639669, 177220, 36834, 753110, 855091, 488205, 486748, 158852, 15981151, 2252262),
        *(1415090, 2865819, 12800682, 386854, 806349, 1259917, 130857, 765778, 584301, 183945),
    )
}
