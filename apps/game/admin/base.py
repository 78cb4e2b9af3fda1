from typing import Any

from django.http import HttpRequest


class ReadOnly:
    """For what the game records. Curators change it only through rulings, which can be undone."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class MayRule:
    """The permissions that actions ask for."""

    def has_block_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.add_block")

    def has_merge_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.add_synonym")

    def has_retract_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.change_player")
