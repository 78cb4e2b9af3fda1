"""Are the predicted tags right? (Kaminskas, Ricci and Schedl, section 4.1.)"""
