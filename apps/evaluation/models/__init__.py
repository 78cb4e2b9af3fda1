from apps.evaluation.models.participants import Hearing, Participant, Step
from apps.evaluation.models.studies import Kind, OfflineReport, Stimulus, Study

__all__ = ["Hearing", "Kind", "OfflineReport", "Participant", "Step", "Stimulus", "Study"]
