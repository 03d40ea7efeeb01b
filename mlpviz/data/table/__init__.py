"""Tables as people save them, read into a Dataset.

formats ─┬─ delimited text, workbook ─► structure ─┬─► Table ─► label, choice ─► values
         └─ typed: frames, records, arrays ────────┘
"""
