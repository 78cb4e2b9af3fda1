"""Adding and changing one place or track for a program, with the effects of a curator's form."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from apps.catalog.audio.files import new_track
from apps.catalog.audio.identity import recognise, track_of
from apps.catalog.audio.metadata import AudioFile
from apps.catalog.audio.tags import Tags
from apps.catalog.models import Credit, Genre, Musician, OtherGenre, Place, Role, Track
from apps.core.sheets import CellError
from apps.core.texts import TEXTS
from apps.core.transactions import CATALOGUE, locked
from apps.curation.history.recorder import note, read_again, recording
from apps.curation.models import Edit, Reason
from apps.imports.changes import is_same
from apps.imports.credits import Genres, Musicians
from apps.imports.places.identity import identify_one
from apps.imports.places.likeness import signature
from apps.jobs.progress import Progress
from apps.tagging.decisions import decide
from apps.tagging.models import Tag

# The model's fields, and `tags` (ids), `genre` (a name), and names in `genres` and CREDIT_KEYS.
Values = Mapping[str, Any]
CREDIT_KEYS = {Role.COMPOSER: "composers", Role.PERFORMER: "performers"}


@dataclass(frozen=True)
class ApiClient:
    """An author in the history that is not a user. Its key's prefix outlives a change of name."""

    name: str
    key_prefix: str
    pk = None

    def get_username(self) -> str:
        return f"{self.name} ({self.key_prefix})"

    def has_edited(self, place: Place) -> bool:
        edits = Edit.objects.filter(kind="place", item_id=place.pk)
        return edits.filter(key_prefix=self.key_prefix).exists()


class AlreadyHereError(Exception):
    def __init__(self, item: Place | Track) -> None:
        self.item = item


@locked(CATALOGUE)
def add_place(values: Values, author: ApiClient) -> Place:
    """Add a place, unless an import would take it for one that is here."""
    place = Place()
    _set_fields(place, values)
    place.imported_as = signature(place)
    if twin := _place_like(place):
        raise AlreadyHereError(twin)
    _save(place, values.get("tags") or None)
    note([place], author, Reason.ADDITION)
    return place


def change_place(place: Place, values: Values, author: ApiClient) -> None:
    with recording(Place, [place.pk], author, Reason.FORM):
        read_again(place)
        if values.get("year", place.year) != place.year:  # A new year is exact, unless it says so.
            values = {"year_precision": "", **values}
        changed = _set_fields(place, _without_echoes(place, values))
        if "source_id" in changed and place.source_id:  # Or no import could tell the two apart.
            for twin in Place.objects.filter(source_id=place.source_id)[:1]:
                raise AlreadyHereError(twin)
        if changed or "tags" in values:
            _save(place, values.get("tags"))


def add_track(file: AudioFile, values: Values, author: ApiClient) -> Track:
    """Store a recording. Its own tags fill what the values leave out."""
    if twin := recognise(file, Progress()):
        raise AlreadyHereError(twin)
    if file.signal.is_cut_short:
        raise ValidationError({"audio": "The file is cut short. Send the whole of it."})
    track = new_track(file)
    try:
        with locked(CATALOGUE):
            if twin := track_of(file):  # It came twice at the same moment.
                raise AlreadyHereError(twin)
            _take_tags(track, file.tags, values)
            track.edited = []
            _describe(track, {**values, "tags": values.get("tags") or None})
            note([track], author, Reason.ADDITION)
    except BaseException:
        track.discard_audio()
        raise
    return track


def _take_tags(track: Track, tags: Tags, values: Values) -> None:
    track.save()
    with _as_validation_errors():
        if not values.keys() & {"genre", "genres"}:
            _set_genres(track, Genres().listed(tags.genre))
        artist = "" if tags.is_artist_guessed and "composers" in values else tags.artist
        for role, cell in [(Role.COMPOSER, tags.composer), (Role.PERFORMER, artist)]:
            if cell and CREDIT_KEYS[role] not in values:
                ids = tags.artist_ids if role == Role.PERFORMER else ()
                _set_credits(track, role, Musicians().credited(cell, (), ids))


def change_track(track: Track, values: Values, author: ApiClient) -> None:
    with recording(Track, [track.pk], author, Reason.FORM):
        read_again(track)
        _describe(track, values)


def _without_echoes(place: Place, values: Values) -> Values:
    """A program that sends back the place it read decides nothing by repeating what is in force.

    Its "automatic" would otherwise go on playing where its new description tells of a massacre.
    """
    if not any(values.get(name) == getattr(place, name) for name in TEXTS):
        return values
    in_force = {"sensitivity": place.sensitivity_in_force, "music_policy": place.policy_in_force}
    return {name: v for name, v in values.items() if name not in in_force or v != in_force[name]}


def _place_like(place: Place) -> Place | None:
    """Nobody is there to ask, so a place in doubt counts only if it has an id in common."""
    match = identify_one(place)
    if match.several:
        raise ValidationError(
            {"name": "It fits several places. Give its position, or its city and country."}
        )
    if match.same:
        return match.same.place
    for _, known in match.doubts:
        ids = [(place.source_id, known.fields.source_id), (place.iri, known.fields.iri)]
        if any(ours and ours == theirs for ours, theirs in ids):
            return known.place
    return None


@contextmanager
def _as_validation_errors() -> Iterator[None]:
    try:
        yield
    except CellError as error:
        raise ValidationError(str(error)) from None


def _describe(track: Track, values: Values) -> None:
    _set_fields(track, {name: value for name, value in values.items() if name != "genre"})
    with _as_validation_errors():
        if values.keys() & {"genre", "genres"}:
            _set_genres(track, _genres_meant(track, values))
        _credit(track, {role: values[key] for role, key in CREDIT_KEYS.items() if key in values})
    _save(track, values.get("tags"))


def _genres_meant(track: Track, values: Values) -> list[Genre]:
    """`genre` is the main one. Alone it leaves the others, unless it is null."""
    if "genres" in values:
        names = [values.get("genre"), *values["genres"]]
    else:
        names = [values["genre"], *track.genre_names[1:]] if values["genre"] else []
    known = Genres()
    return list({id(genre): genre for genre in map(known.named, filter(None, names))}.values())


def _set_genres(track: Track, genres: Sequence[Genre]) -> None:
    for genre in genres:
        if genre.pk is None:
            genre.save()
    _set_fields(track, {"genre": genres[0] if genres else None})
    others = OtherGenre.objects.filter(track=track)
    if [genre.pk for genre in genres[1:]] != list(others.values_list("genre", flat=True)):
        others.delete()
        OtherGenre.objects.bulk_create(OtherGenre(track=track, genre=genre) for genre in genres[1:])
        track.mark_edited(["other_genres"])


def _credit(track: Track, names: Mapping[Role, Sequence[str]]) -> None:
    """Replace the track's credits in these roles."""
    known = Musicians() if any(names.values()) else None
    for role, in_role in names.items():
        before = list(track.credits.filter(role=role).values_list("musician", flat=True))
        musicians = [known.named(name, before) for name in in_role] if known else []
        if [musician.pk for musician in musicians] != before:
            _set_credits(track, role, musicians)


def _set_credits(track: Track, role: Role, musicians: Sequence[Musician]) -> None:
    track.credits.filter(role=role).delete()
    for musician in musicians:
        musician.is_demo = False  # As in an import: it now outlives the demo.
        musician.save()
        Credit.objects.get_or_create(track=track, musician=musician, role=role)
    track.mark_edited(["credits"])


def _set_fields(item: Place | Track, values: Values) -> list[str]:
    """Set the model's own fields, and return those that changed. A re-import will keep them."""
    names = [field.name for field in item._meta.fields if field.name in values]
    changed = [name for name in names if not is_same(getattr(item, name), values[name])]
    for name in changed:
        setattr(item, name, values[name])
    item.validate_constraints()
    item.mark_edited(changed)
    return changed


def _save(item: Place | Track, tag_ids: Set[int] | None) -> None:
    """Given tags are the whole profile: yes to them, and no to the rest."""
    if tag_ids is not None:
        item.mark_edited(["tags"])
    item.save()
    if tag_ids is not None:
        decide(item, tag_ids, set(Tag.objects.active().values_list("pk", flat=True)) - tag_ids)
