"""Small files in the formats that people bring."""

import io
import json
import zipfile

from openpyxl import Workbook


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


def feature(coordinates=(12.4, 51.3), shape="Point", **properties):
    geometry = {"type": shape, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def geojson(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members}).encode()


def kml(*placemarks):
    inner = "".join(f"<Placemark>{placemark}</Placemark>" for placemark in placemarks)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Folder>{inner}</Folder></kml>'.encode()
