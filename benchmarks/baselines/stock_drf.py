"""A DRF view with one query, in a project as `startproject` makes it, under Django's own ASGI.

STOCK_DATABASE names a placemusic database, from which it reads one place.
"""

import os

from django.conf import settings
from django.core.asgi import get_asgi_application
from django.db import models
from django.urls import path

settings.configure(
    SECRET_KEY="only for this benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[
        *(f"django.contrib.{app}" for app in ["auth", "contenttypes", "sessions", "messages"]),
        "rest_framework",
    ],
    MIDDLEWARE=[
        "django.middleware.security.SecurityMiddleware",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "django.middleware.clickjacking.XFrameOptionsMiddleware",
    ],
    DATABASES={
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": os.environ["STOCK_DATABASE"]}
    },
)
application = get_asgi_application()

from rest_framework.response import Response  # noqa: E402  These need the settings.
from rest_framework.views import APIView  # noqa: E402


class Place(models.Model):
    name = models.CharField(max_length=300)

    class Meta:
        app_label = "catalog"

    def __str__(self):
        return self.name


class PlaceView(APIView):
    def get(self, request, pk):
        return Response(Place.objects.values("id", "name").get(pk=pk))


urlpatterns = [path("places/<int:pk>/", PlaceView.as_view())]
