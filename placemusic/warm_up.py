"""Mapping a large site's stored arrays as a web process starts, so that no visitor waits for it."""

from contextlib import closing

from django.db import connection

from apps.core.models import ArrayFile


def warm_up() -> None:
    with closing(connection):
        if not ArrayFile.objects.exists():  # A small site keeps numpy out until it is needed.
            return
        from apps.game.glossary import load_glossary
        from apps.recommendations.methods import rehearse
        from apps.search.index import open_index

        open_index()
        load_glossary()  # Searches hide blocked words, and the default list takes a while to read.
        rehearse()
