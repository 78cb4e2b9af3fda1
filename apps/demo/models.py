from django.db import models


class Demo(models.Model):
    """At most one row, which outlives the demo so that it is never loaded again."""

    class Stage(models.TextChoices):
        REQUESTED = "requested"
        RENDERING = "rendering", "Has its places, and is rendering its tracks"
        LOADED = "loaded"
        REMOVED = "removed"

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.REQUESTED)
    rendered = models.JSONField(
        default=list, help_text="The pieces done so far, even if their tracks were deleted since."
    )

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_demo")]

    def __str__(self) -> str:
        return f"Demo ({self.stage})"

    @classmethod
    def lock(cls) -> "Demo":
        """Return the row, held until the caller's transaction ends."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]
