"""Named parameters in typed terms, and the ready-made curves that use them."""
