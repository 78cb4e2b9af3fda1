"""The review queue's stored order, and keeping two people from being dealt the same item."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db.models import Model, QuerySet

from apps.catalog.models import Place, Track
from apps.curation.models import Question
from apps.tagging.models.evidence import Kind

MODELS: dict[Kind, type[Place | Track]] = {"place": Place, "track": Track}


def awaiting_review(kind: Kind) -> QuerySet[Question]:
    """Return a row for each place or track that waits, the most worthwhile first."""
    return Question.objects.filter(**{f"{kind}__isnull": False}).order_by("-priority", f"{kind}_id")


LOOK_AHEAD = 50  # Past the items that others hold, or that were settled since they were ordered.
MAX_SKIPS_REMEMBERED = 500


@dataclass(frozen=True)
class Holds:
    queue: str
    duration_s: int

    def take(self, item: Model, user: User) -> bool:
        """Hold the item from now on, unless someone else does."""
        if cache.get_or_set(self._key(item), user.pk, self.duration_s) != user.pk:
            return False
        cache.touch(self._key(item), self.duration_s)
        return True

    def put_back(self, item: Model, user: User) -> None:
        if cache.get(self._key(item)) == user.pk:
            cache.delete(self._key(item))

    def _key(self, item: Model) -> str:
        return f"{self.queue}:{item._meta.model_name}:{item.pk}"
