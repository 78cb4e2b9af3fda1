from django.contrib import admin

from apps.recommendations.models import CategoryWeights
from apps.recommendations.similarity.admin import CategoryWeightsAdmin

admin.site.register(CategoryWeights, CategoryWeightsAdmin)
