"""Tables that are not a header over a row for each thing: matrices, and files without a header."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from graphdb_app.sources.io.grid import Grid, folded
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables import layouts, privacy, values
from graphdb_app.sources.tables.recognition.evidence import MOST, Column, shape_of, truth
from graphdb_app.sources.tables.recognition.pointers import person_key
from graphdb_app.sources.tables.words import word_list

_FORM_HEADER = re.compile(r"(.*?)\s*\[(.+)\]", re.DOTALL)
"""As a form's grid is exported: `Whom do you go to? [Ida Quill]`."""
_TOTAL = r"(?i)(grand )?totals?|sum"
_LABEL_COLUMNS = 6
"""The rows' labels are looked for in this many columns."""


def with_header_as_row(grid: Grid, known: Collection[str]) -> Grid | None:
    """If the first row is data: the grid with that row, under `column 1`, `column 2` and so on."""
    is_known = [folded(each) in known for each in grid.header]
    if grid.is_typed or len(is_known) < 2 or is_known[0] or sum(is_known) > len(is_known) // 3:
        return None
    columns = [Column(grid, at) for at in range(len(grid.header))]
    typed = [
        each for each in columns if each.header and each.shape in ("numbers", "dates", "addresses", "codes")
    ]
    alike = [each for each in typed if shape_of(each.header) == each.shape and not _is_numbered_word(each)]
    ends = grid.cells[[0, 1]][grid.cells[[0, 1]].ne(grid.header[:2]).any(axis=1)]  # less repeats of a header
    recurs = any(values.among(ends[at], grid.header[:2]).any() for at in ends)
    if len(alike) < len(typed) or not (alike or recurs):
        return None
    first = pd.DataFrame([grid.header], [grid.cells.index.min() - 1], dtype="str")
    cells = pd.concat([first.where(first != ""), grid.cells])
    return replace(grid, header=[f"column {at + 1}" for at in range(len(grid.header))], cells=cells)


def _is_numbered_word(column: Column) -> bool:
    """`Id1` over `p7` is a header, and `p1` over `p7` is not."""
    stems = {re.sub(r"\d+", "", cell) for cell in column.sample}
    return column.shape == "codes" and len(stems) <= 2 and re.sub(r"\d+", "", column.header) not in stems


def matrix_as_edges(grid: Grid, options: SourceOptions) -> tuple[Grid, list[str]] | None:
    """If rows and columns are the same people: a row for each tie, from row to column; and the other headers."""
    asked = [_FORM_HEADER.fullmatch(header) for header in grid.header]
    labels = [found[2] if found else header for found, header in zip(asked, grid.header, strict=True)]
    if not (placed := _labelled(grid, labels, any(asked)) or _square(grid)):
        return None
    grid, sources, targets = placed
    questions = {at: found[1] for at in targets if (found := asked[at])}
    problems, parts = values.Problems(grid.where), []
    for at, target in targets.items():
        cells = grid.at(at).dropna()
        cells = cells[(cells != "0") & (sources[cells.index] != target)]
        parts.append((cells, np.full(len(cells), at)))
    answers = pd.concat([cells for cells, _ in parts]).rename("matrix")
    at = pd.Series(np.concatenate([positions for _, positions in parts]), answers.index)
    weights = answers.map({each: _weight(each) for each in answers.unique()}).astype("str")
    for position in at[weights.isna()].unique():
        cells = answers[weights.isna() & (at == position)].rename(grid.header[position])
        problems.add(cells, "is not a number, yes or no, or a word such as often")
    problems.check()
    ties = pd.DataFrame({0: sources[answers.index].array, 1: at.map(targets).array, 2: weights.array})
    if len(set(questions.values())) > 1:
        ties[3] = at.map(questions).array
    # A weight of zero is no edge, but it keeps those who named nobody and whom nobody named.
    everyone = pd.concat([sources.dropna(), pd.Series(list(targets.values()))]).drop_duplicates()
    alone = everyone[~values.among(everyone, pd.concat([ties[0], ties[1]]))]
    ties = pd.concat([ties, pd.DataFrame({0: alone, 1: alone, 2: "0"})]).astype("str")
    header = ["source", "target", "weight", "type"][: ties.shape[1]]
    rest = [
        each for at, each in enumerate(grid.header) if at not in targets and each and each != sources.name
    ]
    return replace(grid, header=header, cells=ties.set_axis(range(1, len(ties) + 1)), lists={}), rest


def _labelled(grid: Grid, labels: list[str], is_form: bool) -> tuple[Grid, pd.Series, dict[int, str]] | None:
    """The rows that have a label, those labels, and the label of each column of answers."""
    if len(labels) < 3 or len(grid.cells) > 3 * len(labels):
        return None
    keys = [person_key(label) for label in labels]
    for at in dict.fromkeys([*range(min(_LABEL_COLUMNS, len(labels))), len(labels) - 1]):
        named = grid.cells[at].dropna()
        named = named[~named.str.fullmatch(_TOTAL)]
        rows = {person_key(cell): cell for cell in named.tolist()}
        shared = [each for each, key in enumerate(keys) if key and key in rows and each != at]
        if len(shared) < 2 or 2 * len(shared) < min(len(rows), len(labels) - 1):
            continue
        is_answers = sum(_holds_answers(grid, each) for each in shared) >= MOST * len(shared)
        if not is_answers or len(rows) < MOST * len(named):
            continue
        # Someone who did not answer has a column and no row.
        silent = [
            each
            for each, label in enumerate(labels)
            if each != at
            and each not in shared
            and (grid.header[each] != label if is_form else _is_like(label, labels[shared[0]]))
            and _holds_answers(grid, each)
        ]
        grid, _ = grid.data_rows()
        grid = replace(grid, cells=grid.cells[values.among(grid.cells[at], named)])
        return (
            grid,
            grid.at(at),
            {each: rows.get(keys[each], labels[each]) for each in sorted(shared + silent)},
        )
    return None


def _square(grid: Grid) -> tuple[Grid, pd.Series, dict[int, str]] | None:
    """A matrix whose rows have no labels: the header names both, or there is none and they count from 1."""
    size = len(grid.header)
    if (
        size < 3
        or size - len(grid.cells) not in (0, 1)
        or not grid.cells.stack().dropna().str.fullmatch(values.NUMBER).all()
    ):
        return None
    labels = grid.header
    if len(grid.cells) < size:
        if not (whole := with_header_as_row(grid, ())):
            return None
        grid, labels = whole, [str(at + 1) for at in range(size)]
    elif layouts.known_headers(SourceOptions()) & set(map(folded, labels)):
        return None
    if any(float(cell) for cell in np.diag(grid.cells.fillna("0").to_numpy())):
        return None
    return grid, pd.Series(labels, grid.cells.index, dtype="str"), dict(enumerate(labels))


def _is_like(label: str, other: str) -> bool:
    """Whether a header is someone's label as `other` is, and not an attribute of the row such as Age."""
    is_known = folded(label) in layouts.known_headers(SourceOptions()) or re.fullmatch(_TOTAL, label)
    is_attribute = is_known or privacy.is_organisational(label) or privacy.is_sensitive(label)
    return bool(label) and shape_of(label) == shape_of(other) and not is_attribute


def _holds_answers(grid: Grid, at: int) -> bool:
    cells = grid.cells[at].dropna().unique().tolist()
    return sum(_weight(cell) is None for cell in cells) <= len(cells) // 2


def _weight(answer: str) -> str | None:
    """As a number in text. `3 - often` counts 3."""
    if shape_of(answer) == "numbers":
        return answer
    if found := re.match(r"(-?\d+) *[-=(:.]", answer):
        return found[1]
    if answer.lower() in values.NOTHING | {"."} or truth(answer) is not None:
        return "1" if truth(answer) else "0"
    return next(
        (
            count
            for count in word_list("headers")["answers"]
            if folded(answer) in layouts.words("answers", count)
        ),
        None,
    )
