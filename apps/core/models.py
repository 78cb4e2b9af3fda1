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
