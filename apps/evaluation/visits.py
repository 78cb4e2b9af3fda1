"""Who is at a study's address: a stranger, a participant by their cookie, or a previewer."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.crypto import salted_hmac

from apps.core.identity import public_url
from apps.evaluation import enrolment
from apps.evaluation.models import Participant, Study
from apps.evaluation.models.studies import PREVIEW

COOKIE_LASTS = timedelta(days=365)


@dataclass(frozen=True)
class Visit:
    request: HttpRequest
    study: Study

    @classmethod
    def to(cls, request: HttpRequest, slug: str) -> "Visit":
        visit = cls(request, get_object_or_404(Study, slug=slug))
        if visit.study.is_draft and not visit.is_preview:
            raise Http404
        return visit

    @cached_property
    def is_preview(self) -> bool:
        may_view = PREVIEW in self.request.GET and self.request.user.has_perm(
            "evaluation.view_study"
        )
        return may_view and self.study.frozen_at is not None

    @property
    def is_running(self) -> bool:
        return (self.study.is_open or self.is_preview) and not self.study.lacks_game

    @property
    def key(self) -> str:
        return self.request.COOKIES.get(self._cookie, "")

    @cached_property
    def participant(self) -> Participant | None:
        return self.holder_of(self.key)

    def holder_of(self, key: str) -> Participant | None:
        found = enrolment.participant_with(self.study, key)
        return found if found and found.is_preview == self.is_preview else None

    @property
    def mark(self) -> str:
        """Says whom a page was shown to. On a shared computer, it may outlast their turn."""
        return salted_hmac("study page", self.key, algorithm="sha256").hexdigest()[:16]

    def url_of(self, name: str, *args: int, **query: str) -> str:
        return self.study.url_of(name, *args, is_preview=self.is_preview, **query)

    @property
    def url(self) -> str:
        return self.url_of("study")

    @property
    def leave_url(self) -> str:
        return self.url_of("study-leave")

    @property
    def withdraw_url(self) -> str:
        return self.url_of("study-withdraw", mark=self.mark)

    @property
    def private_link(self) -> str:
        # In the query, which logs leave out.
        return public_url(self.request, self.url_of("study-resume", key=self.key))

    def remember(self, response: HttpResponse, key: str) -> HttpResponse:
        response.set_cookie(
            self._cookie,
            key,
            max_age=COOKIE_LASTS,
            path=self.study.get_absolute_url(),
            secure=self.request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
        return response

    def forget(self, response: HttpResponse) -> HttpResponse:
        response.delete_cookie(self._cookie, self.study.get_absolute_url(), samesite="Lax")
        return response

    @property
    def _cookie(self) -> str:
        """A preview leaves a researcher's own participation alone."""
        return "preview" if self.is_preview else "participant"
