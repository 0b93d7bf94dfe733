"""The key of each use of random numbers, in one place so that no two uses share theirs.

Changing one would change the results of saved projects.
"""

TEST_ROWS = 0
FOLDS = 1
BOOTSTRAP = 7
LEARNING = 8
PRIORS = 9
ROWS_DRAWN = 10
PARAMETERS = 11
SUBSETS_OF_ROWS = 21
ROW_DRAWS = 31
