from apps.recommendations.models.curating import Listing, Rule
from apps.recommendations.models.feedback import Feedback, Opinion
from apps.recommendations.models.rankings import (
    FAIR_FIT,
    Fit,
    Method,
    Ranking,
    Revision,
    StaleMark,
)
from apps.recommendations.models.similarity import (
    CategoryWeights,
    IndexRevision,
    Measure,
    WordChange,
)

__all__ = [
    "FAIR_FIT",
    "CategoryWeights",
    "Feedback",
    "Fit",
    "IndexRevision",
    "Listing",
    "Measure",
    "Method",
    "Opinion",
    "Ranking",
    "Revision",
    "Rule",
    "StaleMark",
    "WordChange",
]
