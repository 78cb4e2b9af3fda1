from apps.tagging.models.evidence import Decision, Judgement, Prediction
from apps.tagging.models.places import SensitivityCheck, TextVector
from apps.tagging.models.taggers import ModelVersion, StoredAnalysis, TaggerName
from apps.tagging.models.vocabulary import Tag

__all__ = [
    "Decision",
    "Judgement",
    "ModelVersion",
    "Prediction",
    "SensitivityCheck",
    "StoredAnalysis",
    "Tag",
    "TaggerName",
    "TextVector",
]
