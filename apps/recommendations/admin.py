from django.contrib import admin
from rest_framework_api_key.admin import APIKeyModelAdmin
from rest_framework_api_key.models import APIKey
from unfold.admin import ModelAdmin

admin.site.unregister(APIKey)


@admin.register(APIKey)
class KeyAdmin(APIKeyModelAdmin, ModelAdmin):
    pass
