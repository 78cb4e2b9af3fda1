import uuid
from datetime import timedelta

from django.db import models


class Submission(models.Model):
    """A form that was saved lately. Sent again, it is answered again but not saved again."""

    KEPT_FOR = timedelta(days=1)

    digest = models.CharField(max_length=64, primary_key=True)
    object_id = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Submission {self.digest}"


class Revision(models.Model):
    """A change to a subject. The tokens of a subject's rows, mostly one, are its version."""

    token = models.UUIDField(primary_key=True, default=uuid.uuid4)
    subject = models.CharField(max_length=50, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Revision {self.token} of {self.subject}"


class ArrayFile(models.Model):
    """Arrays that a job worked out from the catalogue, for every process to map."""

    name = models.CharField(max_length=50, primary_key=True)
    layout = models.PositiveSmallIntegerField(help_text="Code for another layout passes it over.")
    version = models.CharField(max_length=32, help_text="Of the subjects that it was made from.")
    file = models.FileField(max_length=200)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Arrays for {self.name}"
