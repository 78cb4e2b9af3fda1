from apps.recommendations.models.curating import Listing, Rule
from apps.recommendations.models.rankings import (
    STORED_METHODS,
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
    "STORED_METHODS",
    "CategoryWeights",
    "IndexRevision",
    "Listing",
    "Measure",
    "Method",
    "Ranking",
    "Revision",
    "Rule",
    "StaleMark",
    "WordChange",
]
