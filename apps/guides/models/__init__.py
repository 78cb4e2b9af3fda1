from apps.guides.models.bundles import Bundle
from apps.guides.models.walks import LostStop, Stop, Walk

__all__ = ["Bundle", "LostStop", "Stop", "Walk"]
