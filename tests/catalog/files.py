"""Small files in the formats that people bring."""

import io
import json
import zipfile
import zlib

import odfdo
import shapefile
import xlwt
from openpyxl import Workbook
from PIL import Image


def zipped(files, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def workbook(**sheets):
    book, output = Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(output)
    return output.getvalue()


def old_workbook(rows, far=None):
    """`far` holds more cells, by their row and column from 0."""
    book, output = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Places")
    cells = {(y, x): value for y, row in enumerate(rows) for x, value in enumerate(row)}
    for (y, x), value in (cells | (far or {})).items():
        sheet.write(y, x, value)
    book.save(output)
    return output.getvalue()


def open_workbook(rows, far=None):
    book, output = odfdo.Document("spreadsheet"), io.BytesIO()
    book.body.clear()
    book.body.append(table := odfdo.Table("Places"))
    table.set_values(rows)
    for (y, x), value in (far or {}).items():
        table.append_row(odfdo.Row(repeated=y - table.height))
        row = odfdo.Row()
        row.set_value(x, value)
        table.append_row(row)
    book.save(output)
    return output.getvalue()


def shapefile_parts(shapes, stem="sights", encoding="utf-8", **others):
    """`shapes` are GeoJSON geometries by name, and `others` more files by their suffixes."""
    parts = {suffix: io.BytesIO() for suffix in ("shp", "shx", "dbf")}
    with shapefile.Writer(**parts, encoding=encoding) as writer:
        writer.field("Bezeichnun", "C", 80)
        for name, geometry in shapes.items():
            writer.shape(geometry)
            writer.record(name)
    contents = {suffix: part.getvalue() for suffix, part in parts.items()} | others
    return {f"{stem}.{suffix}": content for suffix, content in contents.items()}


def picture(colour="red", kind="JPEG"):
    Image.new("RGB", (16, 12), colour).save(output := io.BytesIO(), kind)
    return output.getvalue()


def blank_png(width, height):
    """One bit a pixel, so that a huge one is written in a moment."""

    def chunk(kind, data):
        return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    header = width.to_bytes(4) + height.to_bytes(4) + bytes([1, 0, 0, 0, 0])
    pixels = zlib.compress(bytes(height * (1 + -(-width // 8))), 1)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def feature(coordinates=(12.4, 51.3), shape="Point", **properties):
    geometry = {"type": shape, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def geojson(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members}).encode()


def kml(*placemarks):
    inner = "".join(f"<Placemark>{placemark}</Placemark>" for placemark in placemarks)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Folder>{inner}</Folder></kml>'.encode()
