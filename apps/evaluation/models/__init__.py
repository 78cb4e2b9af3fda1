from apps.evaluation.models.offline import OfflineReport
from apps.evaluation.models.participants import Hearing, Participant, Step
from apps.evaluation.models.studies import Kind, Stimulus, Study

__all__ = ["Hearing", "Kind", "OfflineReport", "Participant", "Step", "Stimulus", "Study"]
