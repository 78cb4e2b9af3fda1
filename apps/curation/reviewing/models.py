from django.db import models
from django.db.models import Q

from apps.tagging.models.evidence import Evidence, one_per_item


class Question(Evidence):
    """An item with tags that only a machine vouches for, and how much an answer is worth."""

    priority = models.FloatField()

    class Meta:
        default_permissions = ()
        constraints = one_per_item("question")
        indexes = [
            models.Index(
                fields=["-priority", kind],
                condition=Q(**{f"{kind}__isnull": False}),
                name=f"{kind}_questions_in_order",
            )
            for kind in ("place", "track")
        ]

    def __str__(self) -> str:
        return f"Question on {self.item}"
