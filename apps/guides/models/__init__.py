from apps.guides.models.bundles import Bundle
from apps.guides.models.walks import Stop, Walk

__all__ = ["Bundle", "Stop", "Walk"]
