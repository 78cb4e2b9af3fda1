from typing import Any

from django import template
from django.template import RequestContext

from apps.guides.lost_stops import undismissed

register = template.Library()

SHOWN = 10


@register.inclusion_tag("guides/lost_stops.html", takes_context=True)
def lost_stops(context: RequestContext) -> dict[str, Any]:
    request = context.request
    may_mend = request.user.has_perm("guides.change_walk")
    return {"lost": list(undismissed()[:SHOWN]) if may_mend else [], "request": request}
