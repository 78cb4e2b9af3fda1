from apps.guides.models.bundles import Bundle
from apps.guides.models.introductions import Introduction
from apps.guides.models.walks import LostStop, Stop, Walk

__all__ = ["Bundle", "Introduction", "LostStop", "Stop", "Walk"]
