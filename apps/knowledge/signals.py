"""Sent inside the editing transaction."""

from django.dispatch import Signal

# Facts, weights, eras or a curator's choice of link changed, which may concern any place.
graph_changed = Signal()
