"""The default auto-tagger: a pretrained listener, a prior for each word, and a learner on top."""

from apps.tagging.taggers.listener.tagger import ListenerTagger
from apps.tagging.taggers.listener.weights import is_installed

__all__ = ["ListenerTagger", "is_installed"]
