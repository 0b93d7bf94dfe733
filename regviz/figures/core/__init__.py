"""What every plot is made of: axes, marks, colours and the scene."""
