from typing import Any

from django.contrib import admin
from django.dispatch import receiver
from django.http import HttpRequest
from rest_framework_api_key.admin import APIKeyModelAdmin
from rest_framework_api_key.models import APIKey as UnscopedKey

from apps.api.models import ApiKey
from apps.core.admin import ModelAdmin
from apps.curation.home import Step, collect_steps

ACCESS = ("can_read", "can_give_feedback", "can_write", "requests_a_minute")

admin.site.unregister(UnscopedKey)


@admin.register(ApiKey)
class ApiKeyAdmin(APIKeyModelAdmin, ModelAdmin):
    list_display: Any = ("name", "prefix", *ACCESS, "created", "expiry_date", "revoked")
    list_filter = ("revoked", "can_write")  # type: ignore[assignment]
    fields = ("name", "prefix", *ACCESS, "expiry_date", "revoked")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return super().get_readonly_fields(request, obj) + (ACCESS if obj and obj.revoked else ())


@receiver(collect_steps)
def first_key(**details: Any) -> Step:
    return Step("Make an API key for your app", "admin:api_apikey_add", ApiKey.objects.exists())
