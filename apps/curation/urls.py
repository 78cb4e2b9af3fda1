from django.contrib import admin
from django.urls import path

from apps.curation import home

urlpatterns = [
    path("status/", admin.site.admin_view(home.status), name="home-status"),
    path("remove-demo/", admin.site.admin_view(home.remove_demo_view), name="remove-demo"),
]
