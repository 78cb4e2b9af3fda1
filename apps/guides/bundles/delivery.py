"""The one way by which a bundle's file leaves the site."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from apps.catalog.sendfile import sendfile
from apps.catalog.storage import media
from apps.guides.bundles.jobs import hurry
from apps.guides.bundles.standing import Standing, Status, standing_of
from apps.guides.models import Bundle


class NotReadyError(Exception):
    def __init__(self, standing: Standing) -> None:
        super().__init__(f"This bundle cannot be downloaded. {standing.reason}")
        self.status = standing.status


def inspect(bundle: Bundle) -> Standing:
    """Judge a bundle, and have it built again if it is wanting."""
    standing = standing_of(bundle)
    if standing.status in {Status.BUILDING, Status.WITHDRAWN}:
        hurry()
    return standing


def send(bundle: Bundle) -> HttpResponse:
    if (standing := inspect(bundle)).status != Status.READY:
        raise NotReadyError(standing)
    if not media.exists(str(bundle.file)):  # Lost, or replaced this very moment.
        hurry()
        raise NotReadyError(Standing(Status.BUILDING, "It is being built again."))
    response = sendfile(bundle.file, "application/zip")
    response["Content-Disposition"] = str(content_disposition_header(True, bundle.file_name))
    return response
