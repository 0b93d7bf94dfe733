"""The losses J(β), one in each file, and the refitting that they share."""
