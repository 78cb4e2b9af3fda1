from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import format_html

from apps.knowledge.rdf.iris import iri_of
from apps.knowledge.spreading.profiles import Statement

register = template.Library()


@register.simple_tag
def graph_link(key: str, text: str) -> str:
    """A graph may hold any IRI, `javascript:` included, so only web addresses become links."""
    iri = iri_of(key)
    if iri.startswith(("http://", "https://")):
        return format_html('<a href="{}" rel="noreferrer" target="_blank">{}</a>', iri, text)
    return format_html("{}", text)


@register.simple_tag
def reject_url(statement: Statement) -> str:
    fields = {
        "subject": iri_of(statement.subject),
        "relation": statement.relation,
        "object": iri_of(statement.target),
    }
    return f"{reverse('admin:knowledge_rejectedfact_add')}?{urlencode(fields)}"
