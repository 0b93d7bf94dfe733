import numpy as np

from regviz.data.row_names import row_name
from regviz.data.table import Column, Table


def test_a_column_without_a_name_does_not_lend_its_made_up_name_to_the_rows():
    def names(title):
        table = Table("t", (Column(title, "number", np.array([1.0, 15.0]), identifier=True),))
        return [row_name(table, row, title) for row in range(2)]

    assert names("column_1") == ["ID 1", "ID 15"]
    assert names("patient") == ["patient 1", "patient 15"]
