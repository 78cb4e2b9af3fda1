from apps.jobs.progress import Progress
from apps.knowledge.links import link_catalogue
from apps.knowledge.models import Source
from tests.factories import make_place

WIKIDATA = "http://www.wikidata.org"


def test_a_place_has_the_graphs_types_for_as_long_as_the_graph_says_so(state):
    state(f"""
        :Vught a dbo:ConcentrationCamp, dbo:Building; dbo:type :History_museum .
        <{WIKIDATA}/entity/Q1> <{WIKIDATA}/prop/direct/P31>
            <{WIKIDATA}/entity/Q575759>, <{WIKIDATA}/entity/Q2>, <{WIKIDATA}/entity/Q3> .
        <{WIKIDATA}/entity/Q2> <http://www.w3.org/2000/01/rdf-schema#label> "obelisk"@en .
    """)
    places = [
        make_place("Vught", iri="http://dbpedia.org/resource/Vught"),
        make_place("The Needle", iri=f"{WIKIDATA}/entity/Q1"),
    ]

    def types():
        link_catalogue(Progress())
        for place in places:
            place.refresh_from_db()
        return [place.graph_types for place in places]

    assert types() == ["concentration camp, history museum", "obelisk, war memorial"]
    Source.objects.update(state="retired")
    assert types() == ["", ""]
