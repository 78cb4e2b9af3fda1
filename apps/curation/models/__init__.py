from apps.curation.models.history import Edit, Reason
from apps.curation.models.review import Fingerprint, Question
from apps.curation.models.roles import ReadyGroup

__all__ = ["Edit", "Fingerprint", "Question", "ReadyGroup", "Reason"]
