from apps.tagging.models.evidence import Decision, Judgement, Prediction
from apps.tagging.models.vocabulary import Tag

__all__ = ["Decision", "Judgement", "Prediction", "Tag"]
