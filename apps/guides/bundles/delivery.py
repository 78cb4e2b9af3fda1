"""The one way by which a bundle's file leaves the site."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from apps.core.sendfile import sendfile
from apps.core.storage import media
from apps.guides.bundles.availability import Availability, Status, availability_of
from apps.guides.jobs import hurry
from apps.guides.models import Bundle


class NotReadyError(Exception):
    def __init__(self, availability: Availability) -> None:
        super().__init__(f"This bundle cannot be downloaded. {availability.reason}")
        self.status = availability.status


def inspect(bundle: Bundle) -> Availability:
    """Judge a bundle, and have it built again if it is wanting."""
    availability = availability_of(bundle)
    if availability.status in {Status.BUILDING, Status.WITHDRAWN}:
        hurry()
    return availability


def send(bundle: Bundle) -> HttpResponse:
    if (availability := inspect(bundle)).status != Status.READY:
        raise NotReadyError(availability)
    if not media.exists(str(bundle.file)):  # Lost, or replaced this very moment.
        hurry()
        raise NotReadyError(Availability(Status.BUILDING, "It is being built again."))
    response = sendfile(bundle.file, "application/zip")
    response["Content-Disposition"] = str(content_disposition_header(True, bundle.file_name))
    return response
