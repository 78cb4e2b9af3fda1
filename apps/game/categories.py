from enum import StrEnum


class Category(StrEnum):
    """What a word says about a track."""

    GENRE = "genre"
    INSTRUMENT = "instrument"
    ARTIST = "artist"
    TITLE = "title"
    MISCELLANEOUS = "miscellaneous"

    @property
    def label(self) -> str:
        return self.capitalize()
