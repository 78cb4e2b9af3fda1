from apps.recommendations.models.feedback import Feedback, Opinion
from apps.recommendations.models.rankings import (
    FAIR_FIT,
    Fit,
    Method,
    Ranking,
    StaleMark,
)
from apps.recommendations.models.rules import Listing, Rule

__all__ = [
    "FAIR_FIT",
    "Feedback",
    "Fit",
    "Listing",
    "Method",
    "Opinion",
    "Ranking",
    "Rule",
    "StaleMark",
]
