from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from rest_framework_api_key.models import AbstractAPIKey, BaseAPIKeyManager

from apps.core.changes import TrackedModel, TrackedQuerySet

DEFAULT_REQUESTS_A_MINUTE = 30_000


class Scope(models.TextChoices):
    READ = "read"
    FEEDBACK = "feedback"
    WRITE = "write"


ApiKeyManager = BaseAPIKeyManager.from_queryset(TrackedQuerySet)


class ApiKey(AbstractAPIKey, TrackedModel):
    can_read = models.BooleanField(
        "read", default=True, help_text="Ask for places, tracks, walks and their music."
    )
    can_give_feedback = models.BooleanField(
        "feedback", default=True, help_text="Say whether a track suits a place, and report plays."
    )
    can_write = models.BooleanField(
        "write",
        default=False,
        help_text="Also add and change places and tracks. Keep such a key out of apps and pages.",
    )
    requests_a_minute = models.PositiveIntegerField(
        default=DEFAULT_REQUESTS_A_MINUTE,
        validators=[MinValueValidator(1)],
        help_text="For all of an app's users together.",
    )

    objects = ApiKeyManager()  # type: ignore[misc]

    def clean(self) -> None:
        super().clean()
        if not self.scopes:
            raise ValidationError("Give the key at least one scope: read, feedback or write.")

    @property
    def scopes(self) -> list[Scope]:
        """Whoever may write may read."""
        granted = [self.can_read or self.can_write, self.can_give_feedback, self.can_write]
        return [scope for scope, is_granted in zip(Scope, granted, strict=True) if is_granted]


class Update(models.Model):
    """A change to what a list says of an item. See `apps.api.updates`."""

    kind = models.CharField(max_length=20)
    item_id = models.BigIntegerField(null=True, help_text="Empty if it may be any item.")
    at = models.DateTimeField(null=True, help_text="Empty until just after its commit.")

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["at"], name="update_at"),
            models.Index(fields=["kind", "item_id"], name="update_item"),
        ]

    def __str__(self) -> str:
        return f"Update of {self.kind} {self.item_id}"


class Publication(models.Model):
    """A place or a walk that was public once. Apps are told of no other that it is gone."""

    kind = models.CharField(max_length=20)
    item_id = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["kind", "item_id"], name="publication_is_unique"),
        ]

    def __str__(self) -> str:
        return f"Publication of {self.kind} {self.item_id}"
