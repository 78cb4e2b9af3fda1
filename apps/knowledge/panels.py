"""The knowledge panel of a place's admin page."""

from collections.abc import Iterator

from django.http import HttpRequest
from django.template.loader import render_to_string

from apps.catalog.models import Musician, Place, Track
from apps.knowledge.links import Linker
from apps.knowledge.mentions.texts import Named, Texts
from apps.knowledge.models import Link
from apps.knowledge.path_diagram import draw
from apps.knowledge.rdf.vocabulary import Bond
from apps.knowledge.related_musicians import musicians_to_acquire
from apps.knowledge.relatedness import Relatedness, musicians_with_tracks
from apps.knowledge.spreading.paths import paths_to
from apps.knowledge.spreading.profiles import PlaceProfile

DRAWN = 5
TO_ACQUIRE = 8


def place_panel(request: HttpRequest, place: Place, held: Relatedness | None = None) -> str:
    """Return safe HTML with no form in it, so that it can sit inside the place's own.

    `held` is a snapshot of the musicians who have tracks, if the caller has a current one.
    """
    held = held or Relatedness.read(musicians_with_tracks(), texts=Texts.read())
    linker = Linker()
    links = linker.place_links(place)
    stored = dict(Link.objects.filter(place=place).values_list("subject", "pk"))
    for link in links:
        link.pk = stored.get(link.subject)
    profile = PlaceProfile.from_json(links[0].profile)

    rejected = list(place.rejected_ties.select_related("musician", "track"))
    related = held.for_profile(place, profile, rejected)
    scored = related.scored
    top = [(scored.scorer.musicians[i].name, paths_to(scored, i)) for i in scored.top(DRAWN)]
    context = {
        "place": place,
        "links": [
            (link, [(key, linker.graph[key].title) for key in link.keys])
            for link in links
            if link.name
        ],
        "named": list(_described(related.named)),
        "rejected": rejected,
        "scored": scored,
        "top": top,
        "missing": related.missing,
        "drawing": draw(scored, top),
        "to_acquire": musicians_to_acquire(linker.atlas, profile, held, TO_ACQUIRE),
        "has_graph": not linker.graph.is_empty,
    }
    return render_to_string("knowledge/panel.html", context, request)


def _described(named: Named) -> Iterator[tuple[str, Musician | Track, str]]:
    """Yield each tie's kind of item, the item, and the words that make the tie."""
    musicians = Musician.objects.in_bulk([mention.musician_id for mention in named.mentions])
    for pk, bond, words in named.mentions:
        if pk in musicians:
            text = "name" if bond == Bond.NAME else "description"
            yield "musician", musicians[pk], f"The place’s {text} says “{words}”."
    words_of = {pk: f"Its title names {city or 'this place'}." for pk, city in named.titles.items()}
    words_of |= dict.fromkeys(named.premieres, "Its title is that of a work first heard here.")
    for pk, track in Track.objects.only("title").in_bulk(words_of).items():
        yield "track", track, words_of[pk]
