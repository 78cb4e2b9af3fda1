from django.http import HttpRequest


class MayRule:
    """The permissions that actions ask for."""

    def has_block_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.add_block")

    def has_merge_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.add_synonym")

    def has_retract_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.change_player")
