"""The memory that files at the stated limits take, and how soon larger ones are refused.

python -m benchmarks.file_limits [CASE...]
"""

import io
import json
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl import Workbook
from PIL import Image

from benchmarks.measuring import cost_of
from tests.sites import Site

ROWS, JUDGEMENTS, BYTES = 100_000, 500_000, 100 * 2**20
HEADER = ["source_id", "name", "lat", "lon", "city", "country", "year", "kind", "description"]


def places(count, description_length):
    for n in range(count):
        position = round(40 + n // 1000 * 0.01, 5), round(n % 1000 * 0.01 + 1, 5)
        text = f"Tour n° {n} " + "et ses jardins " * (description_length // 15)
        yield [f"s{n}", f"Château {n}", *position, f"Town {n // 50}", "FR", 1500, "castle", text]


def sheet(count=ROWS, description_length=400):
    rows = (HEADER, *places(count, description_length))
    return "\n".join(",".join(map(str, row)) for row in rows).encode()


def geojson():
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row[3], row[2]]},
            "properties": dict(zip(HEADER, row, strict=True)),
        }
        for row in places(ROWS, 400)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def workbook(count=ROWS):
    """Written as bare XML, which takes a twentieth of the library's time."""

    def cell(column, number, value):
        content = (
            f't="inlineStr"><is><t>{value}</t></is>'
            if isinstance(value, str)
            else f"><v>{value}</v>"
        )
        return f'<c r="{chr(65 + column)}{number}" {content}</c>'

    rows = "".join(
        f'<row r="{number}">{"".join(cell(i, number, v) for i, v in enumerate(row))}</row>'
        for number, row in enumerate((HEADER, *places(count, 400)), start=1)
    )
    book = Workbook()
    book.active["A1"] = "rows"
    book.save(empty := io.BytesIO())
    with (
        zipfile.ZipFile(empty) as old,
        zipfile.ZipFile(new := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as full,
    ):
        for name in old.namelist():
            before, found, rest = old.read(name).decode().partition("<sheetData>")
            full.writestr(
                name, before + (found and found + rows + rest[rest.find("</sheetData>") :])
            )
    return new.getvalue()


def stray_cell():
    book = Workbook()
    book.active.append(["name"])
    book.active.append(["Dom"])
    book.active["XFD1048576"] = "x"
    book.save(output := io.BytesIO())
    return output.getvalue()


def judgements():
    words = ["Calm", "Sad", "Open", "Bouncy", "Spiritual"]
    rows = (f"Dom,tagger {n // 2},{words[n % 5]}" for n in range(JUDGEMENTS))
    return "\n".join(["place,tagger,tag", *rows]).encode()


def pictured(kind, mode, size, **options):
    Image.new(mode, size).save(picture := io.BytesIO(), kind, **options)
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", "name,picture_credit\nDom,Us")
        archive.writestr(f"dom.{kind}", picture.getvalue())
    return output.getvalue()


CASES = {
    "full.csv": sheet,
    "full.geojson": geojson,
    "full.xlsx": workbook,
    "stray.xlsx": stray_cell,
    "judgements.csv": judgements,
    "too-long.csv": lambda: sheet(1_000_000, 0),
    "png-40.zip": lambda: pictured("png", "RGBA", (6320, 6320), compress_level=1),
    "webp-40.zip": lambda: pictured("webp", "RGBA", (6320, 6320), method=0),
    "jpeg-170.zip": lambda: pictured("jpeg", "RGB", (13_000, 13_000)),
    "png-177.zip": lambda: pictured("png", "1", (13_300, 13_300)),
}
SCALE = (
    "from apps.catalog.jobs import scale_pictures as job; from apps.jobs.progress import Progress; "
    "job.function(Progress())"
)


def main(names):
    with TemporaryDirectory() as folder:
        (first := Path(folder, "first.csv")).write_text("name\nDom")
        (start := Site(Path(folder))).run("import_places", first)
        for name in names:
            (place := Path(folder, name)).mkdir()
            (path := place / name).write_bytes(CASES[name]())
            assert path.stat().st_size <= BYTES
            site = Site(place, database=start.data_dir / "db.sqlite3")
            site.command()
            command = "import_tags" if name.startswith("judgements") else "import_places"
            cost = cost_of(site, command, path, is_refused=name.startswith("too"))
            print(f"{name}, {path.stat().st_size / 2**20:.0f} MB: {cost}", flush=True)
            if name == "full.csv":
                path.write_bytes(path.read_bytes().replace(b"jardins", b"vergers"))
                print(f"  changing every place: {cost_of(site, command, path)}", flush=True)
            if name.endswith(".zip"):
                print(f"  scaling: {cost_of(site, 'shell', '-c', SCALE)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
