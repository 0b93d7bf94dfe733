"""The losses J(β), one in each file. `loss.py` says what each must give."""
