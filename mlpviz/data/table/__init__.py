"""Tables as people save them, read into a Dataset.

source ─► text and separators, or workbook ─► layout ─► body ─┬─► Table ─► choice ─► examples
data frame ───────────────────────────────────────────────────┘
"""

from mlpviz.data.table.read import read_table
from mlpviz.data.table.source import TABLE_SUFFIXES

__all__ = ["TABLE_SUFFIXES", "read_table"]
