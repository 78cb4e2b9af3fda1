"""Django's sessions in the database, which take any failure to save for a deleted session."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.backends.base import UpdateError

from apps.core.outages import is_contention


class SessionStore(db.SessionStore):
    def save(self, must_create: bool = False) -> None:
        try:
            super().save(must_create)
        except UpdateError as error:
            if (cause := error.__context__) and is_contention(cause):
                raise cause from cause.__cause__
            raise
