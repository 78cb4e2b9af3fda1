from django.contrib import admin
from django.urls import path

from apps.demo.admin import remove_demo_view

urlpatterns = [path("remove-demo/", admin.site.admin_view(remove_demo_view), name="remove-demo")]
