"""Tables as people save them, read into a Dataset.

delimited text or workbook ─► structure ─┬─► Table ─► choice of columns ─► values
data frame ──────────────────────────────┘
"""
