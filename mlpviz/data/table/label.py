"""Which column is the label. Where no single one clearly is, the user is asked."""

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.settings import DataSettings
from mlpviz.data.labels import looks_continuous
from mlpviz.data.table.cells import fold, says_background, says_class, says_label
from mlpviz.data.table.classes import holds_classes
from mlpviz.data.table.dates import holds_dates
from mlpviz.data.table.kinds import FEW, TINY_TABLE, counts_rows, is_id, marks_a_split
from mlpviz.data.table.table import Column, Table

_MOST_OFFERED = 8


def given_labels(table: Table, settings: DataSettings) -> list[Column]:
    """The columns that the user named. A comma separates names, unless it is in a heading."""
    names = settings.label
    if names is None:
        return []
    labels = list(map(table.find, _split(table, names) if isinstance(names, str) else names))
    if len(labels) == 1:
        return labels
    for name in ("classes", "task"):
        if (value := getattr(settings, name)) and value != "regression":
            raise MlpvizError(
                f"Several labels make a regression. Remove {option(name)}, or name one label."
            )
    for index, column in enumerate(labels):
        if column in labels[:index]:
            raise MlpvizError(f"{option('label')} names {column.name!r} twice. Name it once.")
        is_two_numbers = column.is_numeric and len(column.distinct) == 2
        if not column.is_numeric or (is_two_numbers and not settings.task):
            as_number = f" To fit it as a number, add {option('task', 'regression')}."
            raise MlpvizError(
                f"Several labels must all be numbers, but {column.name!r} holds categories "
                f"({_preview(column)}). Take it out of {option('label')}, or predict it alone "
                f"with {option('label', column.handle)}.{as_number if is_two_numbers else ''}"
            )
    return labels


def _split(table: Table, text: str) -> list[str]:
    """At each step, the longest run of pieces that is a heading makes one name."""
    pieces, names = text.split(","), []
    while pieces:
        runs = (",".join(pieces[:end]) for end in range(len(pieces), 0, -1))
        name = next((run for run in runs if table.named(run)), pieces[0])
        names.append(name if table.named(name) else name.strip())
        pieces = pieces[name.count(",") + 1 :]
    return names


def named_label(table: Table, features: list[Column]) -> Column | None:
    """The one column whose heading says that it is the label."""
    columns = _usable(table, features)
    uncounted = [column for column in columns if not counts_rows(column)]
    ends = {*columns[:1], *columns[-1:], *uncounted[:1], *uncounted[-1:]}
    has_x = any(fold(column.heading) == "x" for column in table.columns)
    for found in (
        [column for column in columns if says_label(column.heading)],
        [column for column in ends if says_class(column.heading)],
        [column for column in ends if fold(column.heading) == "y" and not has_x],
    ):
        if len(found) == 1:
            return found[0]
    return None


def plain_label(table: Table, features: list[Column], settings: DataSettings) -> Column:
    """The last column if it is the likeliest, or the first if no other column could be it."""
    columns = _usable(table, features)
    if not columns:
        raise MlpvizError(
            f"{table.name} has no column left for the label. Name one with {option('label')}."
        )
    uncounted = [column for column in columns if not counts_rows(column)]
    # In a small table, 0, 1, 2 … in the last column may be row numbers or the answers.
    is_small = len(table) <= TINY_TABLE or len(uncounted) < 2
    if not uncounted or (is_small and columns[-1] not in uncounted):
        raise _ask(table, [*uncounted, *(c for c in columns if c not in uncounted)])
    columns = uncounted
    first, last = columns[0], columns[-1]
    candidates = [column for column in columns if _could_be_classes(column)]
    if first is last:
        return last
    if settings.task == "regression":
        if last.is_numeric and not last.is_flag and not says_background(last.heading):
            return last
        raise _ask(table, [c for c in columns if c.is_numeric and not c.is_flag][::-1] or columns)
    holders = [c for c in columns if settings.classes and holds_classes(c, settings.classes)]
    if len(holders) == 1:
        return holders[0]
    if not candidates and not marks_a_split(last):
        return last  # What is wrong with it is said later.
    if last in candidates:
        rivals = [c for c in candidates if c is not last and _likelihood(c) >= _likelihood(last)]
        if not rivals or (len(table) <= TINY_TABLE and not says_background(last.heading)):
            return last
    if candidates == [first] and len(last.distinct) > 1 and _likelihood(first)[0] == 2:
        return first
    raise _ask(table, _likeliest_first(table, candidates, columns))


def _usable(table: Table, features: list[Column]) -> list[Column]:
    def is_class_id(column: Column) -> bool:
        """`species_id` is no feature, but its values repeat, so it may be the label."""
        is_named = says_label(column.heading) or says_class(column.heading)
        return (is_named or column is table.columns[-1]) and len(column.distinct) <= len(table) / 2

    rest = [column for column in table.columns if column not in features and not column.is_empty]
    return [column for column in rest if not is_id(column) or is_class_id(column)]


def _could_be_classes(column: Column) -> bool:
    count, rows = len(column.distinct), len(column.table)
    if not 2 <= count <= limits.CLASSES.most or marks_a_split(column):
        return False
    if column.is_numeric:
        return not looks_continuous(column.distinct, rows)
    return count <= rows / 2 or (count <= FEW and not holds_dates(column))


def _likelihood(column: Column) -> tuple[int, bool]:
    """Text or two values make a likelier label than a few numbers, and those than many."""
    count = len(column.distinct)
    form = 2 if not column.is_numeric or count == 2 else 1 if count <= FEW else 0
    return form, not says_background(column.heading) and not column.is_tick_box


def _likeliest_first(table: Table, candidates: list[Column], columns: list[Column]) -> list[Column]:
    """Measurements at either end come next to the likeliest classes, for a regression."""
    flags = {flag for group in table.one_hot.values() for flag in group}
    columns = [*(c for c in columns if c not in flags and not marks_a_split(c)), *table.one_hot]
    columns.sort(key=lambda column: column.number)
    classes = [c for c in columns if c in candidates or c in table.one_hot]
    rated = [c for c in columns if c in classes or (c.is_numeric and len(c.distinct) > 1)]

    def merit(column: Column) -> tuple[object, ...]:
        form, is_foreground = _likelihood(column) if column in classes else (-1, True)
        is_end = column is rated[-1] or (column is rated[0] and form == 2)
        is_whole = column.gaps.mean() < 0.1
        return (
            is_foreground and is_whole,
            is_end,
            form,
            column.is_flag,
            column.is_numeric,
            column in classes,
        )

    return sorted(rated, key=merit, reverse=True) or candidates


def _ask(table: Table, likeliest: list[Column]) -> MlpvizError:
    offers = [(option("label", c.handle), _preview(c)) for c in likeliest[:_MOST_OFFERED]]
    cause, last = f"It is not clear which column of {table.name} to predict", table.columns[-1]
    if len(last.distinct) == 1:
        cause += f": {last.name!r} holds only one class"
    pad = max((len(command) for command, _ in offers), default=0)
    lines = [f"  {command:<{pad}}   {preview}" for command, preview in offers]
    if len(likeliest) > _MOST_OFFERED or not offers:
        lines.append(f"  or {option('label')} with another of the {len(table.columns):,} columns")
    return MlpvizError("\n".join([f"{cause}. Add one of:", *lines]))


def _preview(column: Column) -> str:
    if column.is_numeric:
        values = [
            f"{column.form.prefix}{value:g}{column.form.suffix}" for value in column.distinct[:4]
        ]
    else:
        known = set(column.distinct)
        values = sorted({text for text in column.spellings[0] if fold(text) in known})[:4]
    more = ", …" if len(column.distinct) > len(values) else ""
    return f"{len(column.distinct):,} values: {listing(values)}{more}"
