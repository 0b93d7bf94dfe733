"""The columns of a table that a fit reads, sorted by whether they may have gaps."""

from collections.abc import Iterable, Iterator, Mapping

from regviz.features.formulas import Formula
from regviz.model.rows.categories import crossed_columns
from regviz.model.settings import Data


class UsedColumns:
    """`derived` has the formula of each computed column, and `tested` the filter's columns."""

    def __init__(
        self,
        data: Data,
        inputs: tuple[str, ...],
        derived: Mapping[str, Formula],
        tested: tuple[str, ...],
    ) -> None:
        def sources(names: Iterable[str]) -> Iterator[str]:
            return (x for n in names for x in (derived[n].inputs if n in derived else (n,)))

        named = (data.weighted_by, data.sized_by, data.split, data.folds, data.by, data.order)
        others = [*filter(None, named), *crossed_columns(data)]
        self.tested = tested
        self.sources = tuple(dict.fromkeys(sources(inputs)))
        """These are the inputs, with each formula replaced by the columns that it uses."""
        self.needed = dict.fromkeys([data.target, *inputs, *others, *sources(derived)])
        """A row must have a value in these columns, unless its gaps are filled."""
        self.deciding = dict.fromkeys([*self.needed, *tested])
        """A gap in these columns can leave a row out. A row with no subject is still fitted."""
        self.read = tuple(dict.fromkeys([*self.deciding, *filter(None, [data.subject])]))
        unfillable = set(sources([data.target, *others]))
        # A formula cannot use the level that a gap in a category gets.
        unfillable.update(x for x in sources(derived) if x in data.categories)
        self.fillable = [name for name in self.sources if name not in unfillable]
        """These columns of the file serve only as inputs."""
