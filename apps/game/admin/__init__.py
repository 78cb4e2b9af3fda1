from apps.game.admin import play, words  # noqa: F401
