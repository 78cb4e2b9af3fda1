from django.contrib import admin
from rest_framework_api_key.admin import APIKeyModelAdmin
from rest_framework_api_key.models import APIKey
from unfold.admin import ModelAdmin

from apps.recommendations.models import CategoryWeights
from apps.recommendations.similarity.admin import CategoryWeightsAdmin

admin.site.register(CategoryWeights, CategoryWeightsAdmin)
admin.site.unregister(APIKey)


@admin.register(APIKey)
class KeyAdmin(APIKeyModelAdmin, ModelAdmin):
    pass
