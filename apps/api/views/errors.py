"""Django's error handlers, which answer in the API's format under its root."""

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.template.loader import render_to_string
from django.urls import is_valid_path
from django.utils.translation import gettext
from django.views import defaults
from rest_framework.exceptions import APIException, NotFound, ParseError

from apps.api.exceptions import handle, reply_to
from apps.api.middleware import ROOT, is_for_api
from apps.core.identity import last_identity


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not is_for_api(request):
        return defaults.bad_request(request, exception)
    return handle(exception) or reply_to(ParseError())


def page_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not is_for_api(request):
        return defaults.page_not_found(request, exception)
    if is_valid_path(f"{request.path_info}/"):  # Django's own redirect would lose a body.
        address = request.get_full_path(force_append_slash=True)
        return HttpResponsePermanentRedirect(address, preserve_request=request.method != "GET")
    return reply_to(NotFound(f"There is no such address. See {ROOT}docs/."))


def server_error(request: HttpRequest) -> HttpResponse:
    if not is_for_api(request):
        detail = gettext("Something went wrong on our side. Try again in a moment.")
        page = render_to_string("outage.html", {"detail": detail, "identity": last_identity()})
        return HttpResponse(page, status=500)
    return reply_to(APIException("The server failed. Its log says why."))
