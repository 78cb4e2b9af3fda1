"""Esri's shapefiles, each of which is several files in a zip."""

import io
import re
import struct
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZipFile

import shapefile

from apps.core.exceptions import ExpectedError
from apps.core.formats.archives import read_member
from apps.core.formats.geometry import MALFORMED
from apps.core.formats.maps import FeatureTable, declared_projection, read_feature
from apps.core.formats.tables import CellError
from apps.core.formats.text import encoding_of

_DAMAGE = (shapefile.ShapefileException, shapefile.GeoJSON_Error, struct.error, *MALFORMED)


def read_shapefile(name: str, archive: ZipFile, member: str) -> FeatureTable:
    stem = member.lower().removesuffix(".shp")
    parts = {
        suffix: read_member(archive, part)
        for part in archive.namelist()
        for suffix in ("shp", "shx", "dbf", "prj", "cpg")
        if part.lower() == f"{stem}.{suffix}"
    }
    if "dbf" not in parts:
        wanted = PurePosixPath(member).with_suffix(".dbf").name
        raise ExpectedError(f"{name}: it lacks {wanted}, which holds the names.")
    projection = declared_projection(name, parts.pop("prj", b"").decode("utf-8-sig", "replace"))
    read = partial(read_feature, projection=projection)
    return FeatureTable(name, "feature", _features(parts), read)


def _features(parts: dict[str, bytes]) -> Iterator[dict[str, Any]]:
    files: dict[str, Any] = {suffix: io.BytesIO(part) for suffix, part in parts.items()}
    encoding = None if "cpg" in parts else encoding_of(_text_in(parts["dbf"]))
    try:
        # Writers cut a long text at a byte, even within a character.
        reader = shapefile.Reader(**files, encoding=encoding, encodingErrors="ignore")
        rows = reader.iterRecords(deleted_as_None=True)
        for shape, record in zip(reader.iterShapes(), rows, strict=True):
            if shape is not None and record is not None:
                geometry = shape.__geo_interface__ if shape.points else None
                yield {"geometry": geometry, "properties": record.as_dict()}
    except _DAMAGE as error:
        raise CellError(f"the shapefile is damaged ({error}).") from error


def _text_in(dbf: bytes) -> bytes:
    """Leave out the header, whose length is at byte 8, and the padding."""
    return re.sub(rb"[\0- ]+", b" ", dbf[int.from_bytes(dbf[8:10], "little") :])
