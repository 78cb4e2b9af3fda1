from celery import Celery
from django.conf import settings
from kombu.transport.sqlalchemy import Transport

# An attribute, because the transport hands its options to SQLAlchemy, which rejects this one.
Transport.polling_interval = 0.1

app = Celery("placemusic", include=["apps.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


def prune_broker() -> None:
    """Delete delivered messages, which the embedded broker would keep for ever."""
    if settings.REDIS_URL:
        return
    with app.connection_for_write() as connection:
        channel = connection.default_channel
        channel.session.query(channel.message_cls).filter_by(visible=False).delete()
        channel.session.commit()
