"""The auto-tagger of Kaminskas, Ricci and Schedl (2013): block-level features, a forest per tag."""

from apps.tagging.taggers.paper.tagger import PaperTagger

__all__ = ["PaperTagger"]
