"""What a file says of itself: in its tags, in its name where they are missing, and its cover."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

import av
from av.container import InputContainer
from tinytag import TinyTag, TinyTagException

from apps.catalog import licences, spellings
from apps.catalog.audio.decoder import UnreadableAudioError, open_audio
from apps.catalog.audio.packets import demuxer_of
from apps.core.formats.tables import CellError
from apps.core.names import fold, tidy

COVER_SIDE_PX = 600
MAX_COVER_PIXELS = 40_000_000
COVER_FORMATS = ["BMP", "GIF", "JPEG", "PNG", "WEBP"]

# In these, FFmpeg gives only a tag's first value, and passes over ID3's addresses and ids.
_READ_TWICE = {"aac", "aiff", "asf", "mov", "mp3", "wav"}
_FROM_TINYTAG = ("artist", "composer", "genre", "license", "ufid", "isrc", "musicbrainz artist id")

_NO_TITLE = re.compile(
    r"(audio ?)?(track|titel|piste|pista|traccia) ?\d+|unknown( title)?|no title"
)
# "03 ", "3. ", "12 - " and "1-03 ", but not the start of "99 Luftballons".
_NUMBERING = re.compile(
    r"(?:\d-\d\d|0\d\d?)[-–—.) ]+|[(\[]\d{1,3}[)\]][-. ]*|\d{1,3}(?:[.)] ?| [-–—] )(?!\d)"
    r"|\d\d[- ](?=\S+ [^-–—]+ [-–—] )"
)
# What stands before the dash in "Symphony No. 5 - Allegro" is no musician.
_WORK = re.compile(
    r"""\b(
        (no|nr|op|bwv|kv?|rv|hwv|part|act|vol|track|disc|cd)\ ?\d+
        | s[iy][mn](ph|f)on(y|ie|ia) | \w*sonat[ae]
        | concerto | \w*konzert | suite | prelude | nocturne | requiem | major | minor
    )\b(?!\ orchest) | ^[\d\ ]+$""",
    re.X,
)
_VERSION = re.compile(
    r"(\d+ )?(live|remaster(ed)?|demo|instrumental|copy|(\w+ )?(edit|mix|version))( \d+)?"
)


@dataclass(frozen=True)
class Tags:
    title: str
    artist: str = ""  # This and the next two are lists with semicolons, as in a sheet.
    composer: str = ""
    genre: str = ""
    album: str = ""
    year: int | None = None
    isrc: str = ""
    musicbrainz_id: str = ""
    artist_ids: tuple[str, ...] = ()  # At MusicBrainz, in the order of the artists.
    licence: str = ""
    has_cover: bool = False
    is_artist_guessed: bool = False  # From the file's name, which any other word outranks.


def read_tags(container: InputContainer, path: Path, file_name: str) -> Tags:
    found = _values(container, path)

    def first(*keys: str) -> str:
        return next((value for key in keys for value in found.get(key, ())), "")

    def listed(*keys: str) -> list[str]:
        parts = (part for key in keys for value in found.get(key, ()) for part in value.split(";"))
        return [*dict.fromkeys(filter(None, map(tidy, parts)))]

    artists = listed("artist", "artists") or listed("performer") or listed("albumartist")
    composers, title = listed("composer", "imus"), first("title")
    musician = ""
    if not title or _NO_TITLE.fullmatch(fold(title)):
        named = [name for name in artists + composers if not spellings.is_placeholder(name)]
        musician, title = read_file_name(file_name, named)
        artists += [musician] if musician else []
    isrc, year = "", None
    with suppress(CellError):
        year = spellings.year(first("originaldate", "tdor", "date", "year"))
    with suppress(CellError):  # In a WAV, the same four letters stand for "source".
        isrc = spellings.isrc("".join(listed("isrc", "tsrc")[:1]))
    # What Picard calls a track's id is the recording's.
    owned = [value for value in found.get("ufid", ()) if "musicbrainz.org" in value]
    ids = spellings.musicbrainz_ids(" ".join([first("musicbrainztrackid"), *owned]))
    album = first("album")
    return Tags(
        title=title[:500],
        artist="; ".join(_without_display_lines(artists) + spellings.guests_in(title)),
        composer="; ".join(_without_display_lines(composers)),
        genre="; ".join(listed("genre")),
        album="" if fold(album).startswith("unknown album") else album[:500],
        year=year,
        isrc=isrc,
        musicbrainz_id=ids[0] if ids else "",
        artist_ids=tuple(spellings.musicbrainz_ids(" ".join(listed("musicbrainzartistid")))),
        licence=licences.claimed(
            " ".join(listed("license", "licence", "licenseurl", "wcop")),
            [first("copyright"), first("copyrighturl"), first("comment")],
        ),
        has_cover=bool(_pictures(container)),
        is_artist_guessed=bool(musician),
    )


def _values(container: InputContainer, path: Path) -> dict[str, list[str]]:
    """Return each tag's values, by its name in lower case without spaces or a format's prefix."""
    # Ogg keeps its tags on the stream, and the other formats on the container.
    pairs = {**container.streams.audio[0].metadata, **container.metadata}
    found = {_key(name): [value] for name, value in pairs.items()}
    if demuxer_of(container) in _READ_TWICE:
        with suppress(TinyTagException), path.open("rb") as file:
            other = TinyTag.get(file_obj=file, duration=False).as_dict()
            for name in _FROM_TINYTAG:
                if isinstance(values := other.get(name), list):
                    found[_key(name)] = [v for v in values if "\ufffd" not in v] or values
    return {
        key: [text for value in values if (text := tidy(value[:5000].replace("\0", ";")))]
        for key, values in found.items()
    }


def _key(name: str) -> str:
    return re.sub(r"^wm/|[ _/]", "", name.lower())


def _without_display_lines(lines: list[str]) -> list[str]:
    """Taggers store a line for display, such as "A & B", beside the names in it."""
    names = {name for line in lines[:100] for name in spellings.musicians_in(line)}
    return [
        line
        for line in lines[:100]
        if spellings.musicians_in(line)[1:] or sum(name in line for name in names - {line}) < 2
    ]


def read_file_name(file_name: str, tagged: list[str]) -> tuple[str, str]:
    """Return the musician and the title of "03 - Edvard Grieg - Morning Mood.mp3".

    If the tags name musicians, the name adds none, and loses only one of theirs.
    """
    stem = PurePath(file_name).stem
    text = tidy(stem.replace("_", " "))
    if (number := _NUMBERING.match(text)) and re.search(r"[^\W\d]", text[number.end() :]):
        text = text[number.end() :]
    musician, *rest = re.split(" [-–—] ", text)
    if not rest or _WORK.search(fold(musician)) or _VERSION.fullmatch(fold(rest[0])):
        return "", text or stem
    known = {
        fold(spellings.read_name(n).plain) for t in tagged for n in [t, *spellings.musicians_in(t)]
    }
    if tagged and fold(spellings.read_name(musician).plain) not in known:
        return "", text
    # In "Musician - Album - 03 - Title", the title follows the number.
    numbers = [n for n, part in enumerate(rest[:-1], 1) if re.fullmatch(r"\d{1,3}", part)]
    return "" if tagged else musician, " - ".join(rest[numbers[0] if numbers else 0 :])


def read_cover(path: Path) -> bytes | None:
    """Return the front cover as a small JPEG with nothing but its pixels, if it can be read."""
    from PIL import Image, ImageOps

    faults = (OSError, EOFError, SyntaxError, ValueError, Image.DecompressionBombError)
    with suppress(*faults, av.FFmpegError, UnreadableAudioError), open_audio(path) as container:
        stream = min(
            _pictures(container), key=lambda s: s.metadata.get("comment") != "Cover (front)"
        )
        image = Image.open(io.BytesIO(bytes(next(container.demux(stream)))), formats=COVER_FORMATS)
        if image.width * image.height <= MAX_COVER_PIXELS:
            image.thumbnail((COVER_SIDE_PX, COVER_SIDE_PX))
            bare = ImageOps.exif_transpose(image).convert("RGB")
            bare.info.clear()
            bare.save(written := io.BytesIO(), "JPEG", quality=85)
            return written.getvalue()
    return None


def _pictures(container: InputContainer) -> list[av.stream.Stream]:
    return [s for s in container.streams if s.disposition & av.stream.Disposition.attached_pic]
