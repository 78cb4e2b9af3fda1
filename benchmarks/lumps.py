"""The catalogue that nothing was tuned to: a few of everything are huge, and most are tiny."""

import hashlib
from functools import partial
from itertools import islice

import numpy as np

from benchmarks.catalogue import STYLES, predictions, profiles

COUNTRIES = ["Germany", "France", "Poland", "Japan", "Brazil", "Greece", "Iceland", "Turkey"]
SYLLABLES = [
    *("ba", "der", "lin", "mó", "zart", "schü", "łow", "kø", "pen", "ré", "vi", "ça", "ova", "ak"),
    *("tı", "ström", "ни", "ко", "αλ", "φα", "山", "田"),
]
KINDS = ["church", "museum", "bridge", "memorial", "park", "concert hall", "market", ""]
WORDS = [
    *("old", "quiet", "stone", "river", "tower", "garden", "festival", "royal", "harbour", "ruin"),
    *("bright", "war", "bell"),
]
GAME_WORDS = 400
RESOURCE = "http://dbpedia.org/resource/"


def skewed(random, choices, count):
    """Draw by Zipf's law: the first choice is ten times as likely as the tenth."""
    weights = 1 / np.arange(1, choices + 1)
    return random.choice(choices, count, p=weights / weights.sum()).tolist()


def names(random, count):
    syllables = random.choice(SYLLABLES, (count, 5)).tolist()
    return [f"{a}{b} {c}{d}{e}".title() for a, b, c, d, e in syllables]


def sentences(random, count):
    lengths = random.lognormal(3, 1, count).astype(int)
    return [" ".join(random.choice(WORDS, length)) for length in lengths]


def towns(places):
    """Return each town's name and centre. The first holds about a seventh of the places."""
    random, count = np.random.default_rng(1), places // 20 + 3
    centres = random.uniform([-50, -170], [65, 170], (count, 2))
    return [(f"{name} {n}", *centres[n]) for n, name in enumerate(names(random, count))]


def place_sheet(count, random):
    from apps.tagging.models import Tag

    known, lines = towns(count), []
    tags = profiles(random, count, [tag.name for tag in Tag.objects.exclude(installed_as="")])
    columns = skewed(random, len(known), count), names(random, count), sentences(random, count)
    for n, (town, name, text) in enumerate(zip(*columns, strict=True)):
        city, *centre = known[town]
        latitude, longitude = random.normal(centre, 0.02)
        lines.append(
            f"{f'Place {n}' if n < 2 else name},{city},{latitude:.5f},{longitude:.5f},"
            f"{random.integers(1100, 2020) if n % 4 else ''},{random.choice(STYLES)},"
            f"{random.choice(KINDS)},{text},{'no' if n % 10 == 9 else 'yes'},"
            + ";".join(tags[n] if n % 3 else [])
        )
    heading = "name,city,latitude,longitude,year,style,kind,description,is_published,tags"
    return "\n".join([heading, *lines])


def graph(musicians, places, random):
    yield f"@prefix o: <http://dbpedia.org/ontology/> . @prefix : <{RESOURCE}> ."
    yield "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
    known = towns(places)
    for country in COUNTRIES:
        yield f':{country} a o:Country ; rdfs:label "{country}" .'
    for n, (name, *_) in enumerate(known):
        country = COUNTRIES[n % 40 % len(COUNTRIES)]
        yield f':Town_{n} a o:City ; rdfs:label "{name}" ; o:isPartOf :Region_{n % 40} .'
        yield f":Town_{n} o:country :{country} . :Region_{n % 40} o:country :{country} ."
    homes, graves = (skewed(random, len(known), len(musicians)) for _ in range(2))
    for n, (name, home, grave) in enumerate(zip(musicians, homes, graves, strict=True)):
        born = random.integers(1500, 1990)
        yield (
            f':Musician_{n} a o:MusicalArtist ; rdfs:label "{name}" ; o:birthYear "{born}" ; '
            f"o:birthPlace :Town_{home} ; o:nationality :{COUNTRIES[home % len(COUNTRIES)]} ."
        )
        if n % 3:
            yield f':Musician_{n} o:deathPlace :Town_{grave} ; o:deathYear "{born + 60}" .'


def fill(folder, places, tracks, random):
    from apps.catalog.models import Musician, Place
    from apps.imports.places.importer import import_places
    from apps.jobs.progress import Progress
    from apps.knowledge.sources import import_file

    import_places("places.csv", place_sheet(places, random).encode(), Progress())
    Place.objects.update(suggested_sensitivity="none")  # Reading them is timed in place_tags.py.
    called = names(random, tracks // 5)
    musicians = [
        Musician(name=name, imported_as=name, iri=f"{RESOURCE}Musician_{n}" * (n % 2 == 0))
        for n, name in enumerate(called)
    ]
    save(musicians)
    (folder / "graph.ttl").write_text("\n".join(graph(called, places, random)))
    import_file(folder / "graph.ttl", Progress())

    track_ids = _add_tracks(tracks, [musician.pk for musician in musicians], random)
    place_ids = list(Place.objects.order_by("pk").values_list("pk", flat=True))
    _add_tags(track_ids, place_ids, random)
    _add_words(track_ids, random)
    _add_rules_and_feedback(track_ids, place_ids, musicians, random)


def save(items):
    from django.db import transaction

    from apps.core.bulk import save_all

    items = list(items)
    with transaction.atomic():
        save_all(type(items[0]), items)


def _add_tracks(count, musician_ids, random):
    from apps.catalog.models import Credit, Genre, Rights, Role, Track

    genres = list(Genre.objects.values_list("pk", flat=True))
    columns = (
        names(random, count),
        skewed(random, len(genres), count),
        random.lognormal(5.3, 0.6, count).round(1).tolist(),
    )
    tracks = [
        Track(
            title=title,
            file_name=f"{n}.mp3",
            audio_hash=hashlib.sha256(str(n).encode()).hexdigest(),
            duration_s=duration_s,
            genre_id=genres[genre] if n % 7 else None,
            rights=Rights.BY_LICENCE if n % 4 == 3 else Rights.CLEARED,
        )
        for n, (title, genre, duration_s) in enumerate(zip(*columns, strict=True))
    ]
    save(tracks)
    credited = np.repeat([track.pk for track in tracks], random.geometric(0.45, count)).tolist()
    pairs = dict.fromkeys(
        zip(credited, skewed(random, len(musician_ids), len(credited)), strict=True)
    )
    save(
        Credit(track_id=pk, musician_id=musician_ids[n], role=Role.values[n % 2]) for pk, n in pairs
    )
    return [track.pk for track in tracks]


def _add_tags(track_ids, place_ids, random):
    """Predict for every track and decide a tenth. There are as many judgements as items."""
    from apps.tagging.models import Decision, Judgement, Tag

    tag_ids = list(Tag.objects.exclude(installed_as="").values_list("pk", flat=True))
    save(tagged := list(predictions(random, track_ids, tag_ids)))
    save(Decision(track_id=one.track_id, accepted=one.predicted) for one in tagged[::10])
    judgement = partial(Judgement, source="import", offered=tag_ids)
    for kind, ids in [("track_id", track_ids), ("place_id", place_ids)]:
        answers = zip(
            skewed(random, len(ids), len(ids)), profiles(random, len(ids), tag_ids), strict=True
        )
        save(
            judgement(tagger=f"tagger {n}", chosen=chosen, **{kind: ids[row]})
            for n, (row, chosen) in enumerate(answers)
        )


def _add_words(track_ids, random):
    from apps.game.categories import Category
    from apps.game.models import TrackWord
    from apps.game.word_match import key

    labels, categories = [*WORDS, *names(random, GAME_WORDS)], list(Category)
    words = list({key(label): label for label in labels}.items())
    count = len(track_ids) // 2
    said = zip(skewed(random, count, count), skewed(random, len(words), count), strict=True)
    save(
        TrackWord(
            track_id=track_ids[row],
            category=categories[n % len(categories)].value,
            key=words[n][0],
            label=words[n][1],
            count=1 + row % 5,
        )
        for row, n in dict.fromkeys(said)
    )


def _add_rules_and_feedback(track_ids, place_ids, musicians, random):
    from apps.catalog.models import Genre
    from apps.recommendations.models import Feedback, Rule

    ban, pin = partial(Rule, kind="ban"), partial(Rule, kind="pin")
    jazz = Genre.objects.get(name="Jazz")
    save(
        [
            ban(musician=musicians[3]),
            *(ban(track_id=pk) for pk in track_ids[10:30]),
            *(pin(place_id=pk, genre=jazz) for pk in place_ids[5::50]),
            *(pin(place_id=pk, track_id=track_ids[n]) for n, pk in enumerate(place_ids[7::20])),
        ]
    )
    heard = random.choice(track_ids, len(place_ids)).tolist()
    pairs = dict.fromkeys(zip(skewed(random, len(heard), len(heard)), heard, strict=True))
    save(
        Feedback(
            place_id=place_ids[row], track_id=pk, suits=3, callers=3, shift=0.05 * (pk % 3 - 1)
        )
        for row, pk in pairs
    )


def curate(curator):
    """Approve a tenth of the ranked places' lists, and add walks. Return the longest."""
    from apps.catalog.models import Place
    from apps.guides.models import Stop, Walk
    from apps.guides.stops import save_walk
    from apps.recommendations import listings

    places = list(
        Place.objects.filter(is_published=True).exclude(ranking__entries=[]).order_by("pk")
    )
    for place in places[3::10]:
        listings.approve(place, curator)
    by_city = {}
    for place in places:
        by_city.setdefault(place.city, []).append(place)
    walks = []
    for city in sorted(by_city.values(), key=len, reverse=True)[: len(places) // 100 + 1]:
        walks.append(walk := Walk(name=f"Around {city[0].city}"))
        save_walk(
            walk, [Stop(place=place) for place in islice(tour(city), 10 if walks[1:] else 100)]
        )
    return walks[0]


def tour(places):
    """Go always to the nearest place that is left."""
    here, *left = places
    while left:
        yield here
        offsets = np.array(
            [(p.latitude - here.latitude, p.longitude - here.longitude) for p in left]
        )
        here = left.pop(np.hypot(*offsets.T).argmin())
    yield here
