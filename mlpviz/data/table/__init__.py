"""Tables as people save them, read into a Dataset.

source ─► text and separators, or workbook ─► layout ─► body ─┬─► Table ─► choice ─► examples
data frame ───────────────────────────────────────────────────┘
"""

from mlpviz.data.table.read import read_table

__all__ = ["read_table"]
