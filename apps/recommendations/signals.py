from django.dispatch import Signal

# Sent inside the transaction.
# Rankings or approved lists were stored, or a rule changed. `place_ids` is None for every place.
lists_changed = Signal()
