"""From a place's name to its music, in Chromium, against the stand-ins on loopback."""

from io import BytesIO

import httpx
import pytest
import soundfile
from playwright.sync_api import expect

from tests.sites import Site, log_in
from tests.sources.stand_in import date, point, sample_graph, serving
from tests.sources.wikibase import Wikibase

DANCE = "recordings/Hungarian_Dance_number_5_-_Allegro_in_F_sharp_minor_(string_orchestra).ogg"
TITLE = "Johannes Brahms - Hungarian Dance No. 5"
FACTS = """
wd:Q7294 rdfs:label "Johannes Brahms"@en ; wdt:P31 wd:Q5 ; wdt:P106 wd:Q36834 ; wdt:P108 wd:Q46242 .
wd:Q46242 rdfs:label "Hofburg Palace"@en ; wdt:P31 wd:Q16560 .
"""


@pytest.mark.slow
def test_a_curator_finds_a_place_and_a_recording_and_hears_it(page, tmp_path, sample_data):
    with serving() as services:
        services.graphs["/wikidata/sparql"] = sample_graph(sample_data / "wikidata")
        services.add_item("Q1", "Hofburg Theatre", "a namesake")
        services.add_item(
            "Q46242",
            "Hofburg Palace",
            "palace in Vienna",
            P17="Q40",
            P31="Q16560",
            P625=point(48.2064, 16.3653),
            P571=date("+1881-00-00"),
        )
        audio = (sample_data / DANCE).read_bytes()
        services.add_file(f"{TITLE}.ogg", audio, "Public domain", "<b>US Army</b> Strings")
        services.add_file("Johannes Brahms - Lullaby.ogg", b"", "GFDL 1.2")
        settings = {**services.settings, "COMMONS_FILE_HOSTS": services.url}
        site = Site(tmp_path, **{f"PLACEMUSIC_{name}": value for name, value in settings.items()})

        with site.serving() as server:
            log_in(page, server)
            page.get_by_role("link", name="Find on Wikidata").click()
            page.get_by_label("Name").fill("Hofburg")
            assert services.requests == []
            page.get_by_role("button", name="Search Wikidata").click()
            page.get_by_role("button", name="Import Hofburg Palace").click()
            expect(page.get_by_text("Vienna, Austria")).to_be_visible()
            expect(page.locator("#neighbourhood")).to_contain_text("facts kept")

            page.get_by_role("link", name="Open the place").click()
            place_url = page.url
            page.get_by_role("link", name="Find recordings").click()
            page.get_by_role("button", name="Find recordings").click()
            page.get_by_role("checkbox", name=TITLE).check()
            page.get_by_role("button", name="Import the ticked recordings").click()
            expect(page.get_by_role("link", name="In the catalogue")).to_be_visible()

            site.run("rank")  # The worker would first wait a while for more new tracks.
            page.goto(place_url)
            first = page.locator("#music li").first
            expect(first).to_contain_text(TITLE)
            expect(first).to_contain_text("Johannes Brahms lived in Vienna")
            played = httpx.get(server.url + first.locator("audio").get_attribute("src"), timeout=60)
            copy, original = (soundfile.info(BytesIO(file)) for file in (played.content, audio))
            assert copy.format == "MP3"
            assert copy.duration == pytest.approx(original.duration, abs=0.5)
            expect(first).to_contain_text("Credit: US Army Strings. Public domain")

            Wikibase(services).state(FACTS)
            page.get_by_role("link", name="Fetch facts").click()
            page.get_by_role("button", name="Fetch facts").click()
            expect(page.locator("#linked")).to_contain_text("1 linked")
            assert site.query("select 1 from knowledge_fact where object = 'wd:Q46242'")
            assert "Traceback" not in server.log.read_text()
