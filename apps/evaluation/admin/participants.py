from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from apps.evaluation import enrolment
from apps.evaluation.models import Participant, Step
from apps.evaluation.models.participants import GENRES


@admin.register(Participant)
class ParticipantAdmin(ModelAdmin):
    """For checking completion codes, and for erasing. Nobody can add to an answer or change it."""

    list_display = ["pseudonym", "study", "answers", "completion_code", "network", "consented_at"]
    list_filter = ["study"]
    list_select_related = ["study"]
    search_fields = ["pseudonym", "completion_code"]
    fields = ["pseudonym", "study", "completion_code", "consented_at", "finished_at"]
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Participant]:
        judged = Q(steps__status=Step.Status.ANSWERED) & ~Q(steps__task=GENRES)
        answered = Count("steps", filter=judged)
        return super().get_queryset(request).filter(is_preview=False).annotate(answered=answered)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        lines = [f"{person}, with their answers, tag votes and game words" for person in objs]
        return lines, {"participants": len(lines)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Participant) -> None:
        enrolment.erase(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Participant]) -> None:
        for participant in queryset:
            enrolment.erase(participant)

    @admin.display(description="Steps answered", ordering="answered")
    def answers(self, participant: Any) -> int:
        return participant.answered

    @admin.display(ordering="address_hash")
    def network(self, participant: Participant) -> str:
        """Enough of the hash to see who may have taken part twice."""
        return participant.address_hash[:8]
