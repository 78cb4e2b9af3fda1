"""The ready-made groups. Each is a rule rather than a list, so it covers models added later."""

from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import connection
from rest_framework_api_key.models import AbstractAPIKey

from apps.core.transactions import locked
from apps.curation.models import ReadyGroup

DECIDING = {"add_decision", "change_decision"}


def _is_content(permission: Permission) -> bool:
    """Is it about the product's own data, as opposed to who may reach that data?"""
    model = permission.content_type.model_class()
    return (
        model is not None
        and model._meta.app_config.name.startswith("apps.")
        and not issubclass(model, AbstractAPIKey)
    )


def _is_viewing(permission: Permission) -> bool:
    return _is_content(permission) and permission.codename.startswith("view_")


def _for_reviewers(permission: Permission) -> bool:
    app = permission.content_type.app_label
    if app == "tagging" and permission.codename in DECIDING:
        return True
    return _is_viewing(permission) and (
        app in {"catalog", "tagging"} or permission.codename == "view_edit"
    )


def _for_researchers(permission: Permission) -> bool:
    return _is_viewing(permission) or permission.content_type.app_label == "evaluation"


ROLES: dict[str, Callable[[Permission], bool]] = {
    "administrator": lambda permission: True,
    "curator": _is_content,
    "reviewer": _for_reviewers,
    "researcher": _for_researchers,
}


@locked("roles")
def install_groups() -> None:
    """Make the groups, and grant each the permissions that are new since the last time."""
    permissions = {
        f"{permission.content_type.app_label}.{permission.codename}": permission
        for permission in Permission.objects.select_related("content_type")
    }
    for role, is_for_role in ROLES.items():
        ready, is_new = ReadyGroup.objects.get_or_create(role=role)
        if is_new:
            ready.group = Group.objects.get_or_create(name=role.capitalize())[0]
        if ready.group is None:  # An administrator deleted it.
            continue
        due = {name for name, permission in permissions.items() if is_for_role(permission)}
        ready.group.permissions.add(*(permissions[name] for name in due - {*ready.granted}))
        ready.granted = sorted(due.union(ready.granted))
        ready.save()


def after_migrations(**details: Any) -> None:
    tables = {ReadyGroup._meta.db_table, Permission._meta.db_table}
    if tables <= set(connection.introspection.table_names()):  # Not after a partial migration.
        for app in apps.get_app_configs():  # Django makes those of later apps only after this.
            create_permissions(app, verbosity=0)
        install_groups()
