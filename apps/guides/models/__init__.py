from apps.guides.models.walks import Stop, Walk

__all__ = ["Stop", "Walk"]
