"""Are these songs alike? (Olivier, Waselewsky and Pinkwart, sections 4 and 5.)"""
