"""Does the blacklist help? (Olivier, Waselewsky and Pinkwart, sections 4 and 5.)"""
