"""Does this music suit this place? (Kaminskas, Ricci and Schedl, sections 5.2 and 5.3.)"""
