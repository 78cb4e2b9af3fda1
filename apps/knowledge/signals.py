"""Sent after commit, through `apps.catalog.signals.announce`."""

from django.dispatch import Signal

# Facts, weights, eras or a curator's choice of link changed, which may concern any place.
graph_changed = Signal()
