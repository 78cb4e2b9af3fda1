"""The demo in the admin: its banner on Home, and the page that removes it."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from apps.curation.home import collect_banners
from apps.demo.lifecycle import demo_is_present, remove_demo

REMOVING_DEMO = ["catalog.delete_place", "catalog.delete_track", "catalog.delete_musician"]


@receiver(collect_banners)
def banner(request: HttpRequest, **details: Any) -> str:
    if not demo_is_present():
        return ""
    may_remove = request.user.has_perms(REMOVING_DEMO)
    return render_to_string("demo/banner.html", {"may_remove": may_remove})


@permission_required(REMOVING_DEMO, raise_exception=True)
def remove_demo_view(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        outcome = ", ".join(f"{number} {what}" for what, number in remove_demo().items() if number)
        messages.success(request, f"The demo is gone: {outcome or 'nothing was left'}.")
        return redirect("admin:index")
    context = {**admin.site.each_context(request), "title": "Remove the demo"}
    return render(request, "demo/remove_demo.html", context)
