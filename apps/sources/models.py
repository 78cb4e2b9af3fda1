from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils import timezone

from apps.catalog.models import Place

CATALOGUE_SOURCE = "Wikidata, for the catalogue"  # The name of what `fetch_facts` stores.


class Fetch(models.Model):
    """Something that a curator asked of a live source. It outlasts a job that had to wait."""

    class Kind(models.TextChoices):
        SEARCH = "search", "Search Wikidata"
        PLACE = "place", "Fill in a place from Wikidata"
        NEIGHBOURHOOD = "neighbourhood", "Fetch a place's neighbourhood"
        RECORDINGS = "recordings", "Find recordings on Wikimedia Commons"
        TRACKS = "tracks", "Import recordings from Wikimedia Commons"

    kind = models.CharField(max_length=20, choices=Kind)
    place = models.ForeignKey(Place, models.CASCADE, null=True, related_name="fetches")
    arguments = models.JSONField(default=dict)
    results = models.JSONField(null=True)
    replies = models.JSONField(
        default=dict, help_text="What came before a pause, so that it is not asked for again."
    )
    postponements = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        default_permissions = ()

    def __str__(self) -> str:
        return self.get_kind_display()


class Pause(models.Model):
    """A service has asked to be left alone. Being a row, this binds every job and process."""

    service = models.CharField(max_length=50, primary_key=True)
    until = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.service} until {self.until}"

    @classmethod
    def end_for(cls, service: str) -> datetime | None:
        current = cls.objects.filter(service=service, until__gt=timezone.now())
        return current.values_list("until", flat=True).first()


class Answer(models.Model):
    """What Wikidata said of an item, a name or a position, so that it is asked only once."""

    question = models.CharField(max_length=300, primary_key=True)
    content = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.question


class Contact(models.Model):
    """Whom the services may write to, as a curator gave it. The operator's setting outranks it."""

    address = models.CharField(max_length=200)

    class Meta:
        default_permissions = ()
        constraints = [
            models.CheckConstraint(condition=models.Q(id=1), name="there_is_one_contact")
        ]

    def __str__(self) -> str:
        return self.address

    @classmethod
    def current(cls) -> str:
        return settings.CONTACT or cls.objects.values_list("address", flat=True).first() or ""
