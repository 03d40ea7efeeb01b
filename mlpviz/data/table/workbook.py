"""Tables saved by a spreadsheet."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from mlpviz.base.errors import MlpvizError, listing, option, unknown
from mlpviz.base.progress import log
from mlpviz.data.table.cells import cell_text, fold
from mlpviz.data.table.structure import check_size_so_far, check_table_size, gather
from mlpviz.data.table.table import Table

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_OPENING_BYTES = 4_000_000


def read_workbook(raw: bytes, name: str, wanted: str | None) -> Table:
    """The wanted sheet, or else the largest: the others are usually notes."""
    _check_opening_rows(raw)
    lists_merges = b"opendocument" not in raw[:200]
    sheets = _load_sheets(raw, name, wanted, lists_merges)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    others = [o.name for o in sheets if o is not sheet and o.height > 3 and o.width > 1]
    if others:
        log.warning(
            f"{name}: read the largest sheet, {sheet.name!r}, and not {listing(others)}. "
            f"To read another, add {option('sheet', others[0])}."
        )
    check_table_size(sheet.height - 1, sheet.width)
    top = sheet.start[0] + 1 if sheet.start else 1
    cells = sheet.to_python()
    if lists_merges:
        _fill_merged_cells(cells, sheet)
    rows = ((line, list(map(cell_text, row))) for line, row in enumerate(cells, top))
    return gather(rows, sheet.height, name, "row")


def _fill_merged_cells(rows: list[list[Any]], sheet: CalamineSheet) -> None:
    """A merged cell's value is stored only at its top. Titles that span columns stay single."""
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if first >= top and 0 <= column - left < sheet.width:
            for above, row in pairwise(rows[first - top : last - top + 1]):
                row[column - left] = above[column - left]


def _check_opening_rows(raw: bytes) -> None:
    """Unpacking is slow, so a lone .xlsx sheet that is too wide is refused by its first rows."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            sheets = [part for part in archive.infolist() if _SHEET.fullmatch(part.filename)]
            if len(sheets) != 1:
                return
            with archive.open(sheets[0]) as stream:
                opening = stream.read(_OPENING_BYTES)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError):
        return  # `_load_sheets` reports what is wrong.
    rows = opening.split(b"</row>")
    check_size_so_far(0, max(row.count(b"</v>") + row.count(b"</is>") for row in rows))


def _load_sheets(raw: bytes, name: str, wanted: str | None, merges: bool) -> list[CalamineSheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            names = names if wanted is None else [_sheet_name(wanted, book.sheet_names)]
            if sheets := [book.get_sheet_by_name(n, load_merged_cells=merges) for n in names]:
                return sheets
    except (CalamineError, OSError):
        pass
    raise MlpvizError(
        f"{name} is not a workbook that can be read: it may be damaged, locked with a password, "
        "or another kind of document. Save it again as .xlsx or CSV."
    )


def _sheet_name(wanted: str, names: list[str]) -> str:
    for name in names:
        if fold(name) == fold(wanted):
            return name
    if wanted.isdecimal() and 0 < int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise unknown("sheet", wanted, names)
