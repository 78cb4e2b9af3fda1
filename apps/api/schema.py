"""What the OpenAPI schema needs beyond drf-spectacular's defaults."""

from typing import Any

import msgspec
from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.plumbing import ComponentRegistry, ResolvedComponent
from rest_framework.mixins import ListModelMixin

from apps.api import exceptions
from apps.api.permissions import scope_needed
from apps.api.serializers.sync import SyncMembers, SyncOptions

REFERENCE = "#/components/schemas/{name}"
# Generated clients have classes with these names.
PAGE_NAMES = {"WalkSummary": "WalkPage", "OfflineBundle": "BundlePage"}


class AutoSchema(openapi.AutoSchema):
    """Gives every operation its scope, and the errors that any view may answer with."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        if operation := super().get_operation(*args, **kwargs):
            scope = f"Needs the scope `{scope_needed(self.view, self.method)}`."
            operation["description"] = f"{operation.get('description', '')}\n\n{scope}".strip()
            _register(self.registry, "Error", exceptions.SCHEMA)
            content = {"application/json": {"schema": {"$ref": REFERENCE.format(name="Error")}}}
            operation["responses"]["4XX"] = {"description": "Refused.", "content": content}
            if self.method == "GET":
                operation["responses"]["304"] = {"description": "`If-None-Match` still holds."}
            if self._is_paged:
                self._add_sync_members(operation["responses"]["200"]["content"]["application/json"])
        return operation

    def get_override_parameters(self) -> list[Any]:
        return [SyncOptions] if self._is_paged else []

    def get_paginated_name(self, serializer_name: str) -> str:
        return PAGE_NAMES.get(serializer_name, f"{serializer_name}Page")

    @property
    def _is_paged(self) -> bool:
        return self.method == "GET" and isinstance(self.view, ListModelMixin)

    def _add_sync_members(self, content: dict[str, Any]) -> None:
        name = content["schema"]["$ref"].rpartition("/")[2]
        members = self.resolve_serializer(SyncMembers, "response").schema["properties"]
        self.registry[name, ResolvedComponent.SCHEMA].schema["properties"] |= members


class StructExtension(OpenApiSerializerExtension):
    """Describes a playlist, which is a msgspec Struct since bundles and exports hold it too."""

    target_class = "msgspec.Struct"
    match_subclasses = True

    def get_name(self, auto_schema: Any, direction: Any) -> str:
        return self.target.__name__

    def get_identity(self, auto_schema: Any, direction: Any) -> str:
        return self.target.__name__

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        _, schemas = msgspec.json.schema_components([self.target], ref_template=REFERENCE)
        own = schemas.pop(self.target.__name__)
        for name, schema in schemas.items():
            _register(auto_schema.registry, name, schema)
        return own


def _register(registry: ComponentRegistry, name: str, schema: dict[str, Any]) -> None:
    registry.register_on_missing(ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name))
