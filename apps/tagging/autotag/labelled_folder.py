"""Reading a sheet of labels for a folder of audio, with a column per word or a row per vote."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import numpy as np

from apps.catalog.audio.metadata import audio_files
from apps.core.exceptions import ExpectedError
from apps.core.sheets import CellError, Problems, Row, Sheet, parse_sheet, read_file, split_list
from apps.jobs.progress import Progress
from apps.tagging.taggers.base import Labels

COLUMNS = {
    "file": ["track", "file name", "path"],
    "artist": ["performer", "musician"],
    "fold": [],
    "tagger": [],
    "tag": [],
}


@dataclass
class LabelledFile:
    path: Path
    artist: str
    fold: str
    shares: dict[str, float] = field(default_factory=dict)
    taggers: int = 1


def read_labelled_folder(folder: Path, sheet_path: Path, progress: Progress) -> list[LabelledFile]:
    if not folder.is_dir():
        raise ExpectedError(f"{folder}: there is no such folder.")
    sheet = parse_sheet(
        sheet_path.name, read_file(sheet_path), COLUMNS, [["file"]], keep_others=True
    )
    problems = Problems(sheet.name)
    rows_of = _rows_by_file(folder, sheet, problems)
    files = [
        LabelledFile(path, rows[0].cells.get("artist", str(path)), rows[0].cells.get("fold", ""))
        for path, rows in rows_of.items()
    ]
    if "tag" in sheet.columns:
        words = sorted({word for row in sheet.rows for word in _words_in(row)})
        for file in files:
            _count_votes(file, rows_of[file.path], words)
    else:
        words = _word_columns(sheet, progress)
        for file in files:
            first, *repeats = rows_of[file.path]
            for row in repeats:
                problems.add(row.number, f"its file is already in row {first.number}.")
            with problems.at(first.number):
                file.shares = {
                    w.capitalize(): _share(w, first.cells[w]) for w in words if w in first.cells
                }
                file.taggers = fewest_taggers(list(file.shares.values()))
    problems.raise_any()
    if not words:
        raise ExpectedError(
            f"{sheet.name}: it has no labels. Give a column of shares from 0 to 1 for each word, "
            "or the columns “track”, “tagger” and “tag”."
        )
    return sorted(files, key=lambda file: file.path)


def labels_of(files: Sequence[LabelledFile]) -> Labels:
    words = sorted({word for file in files for word in file.shares})
    shares = [[file.shares.get(word, 0) for word in words] for file in files]
    weights = [[file.taggers * (word in file.shares) for word in words] for file in files]
    return Labels(words, np.array(shares, np.float32), np.array(weights, np.float32))


def fewest_taggers(shares: Sequence[float]) -> int:
    """Return the smallest crowd that could have given these shares, to two decimals."""
    sizes = np.arange(1, 101)[:, None]
    off = np.abs(np.round(sizes * shares) / sizes - shares)
    return int(np.argmax((off <= 0.00501).all(axis=1))) + 1


def _rows_by_file(folder: Path, sheet: Sheet, problems: Problems) -> dict[Path, list[Row]]:
    named: dict[str, list[Path]] = defaultdict(list)
    for path in audio_files(folder):
        named[path.name].append(path)
    has_folds = any("fold" in row.cells for row in sheet.rows)
    rows_of: dict[Path, list[Row]] = defaultdict(list)
    for row in sheet.rows:
        name = row.cells.get("file", "")
        paths = [folder / name] if (folder / name).is_file() else named[PurePath(name).name]
        if not paths:
            problems.add(row.number, f"there is no file “{name}” in {folder}.")
        elif len(paths) > 1:
            problems.add(row.number, f"{len(paths)} files are named “{name}”. Give its path.")
        elif has_folds and "fold" not in row.cells:
            problems.add(row.number, "it has no fold, though other rows do.")
        else:
            rows_of[paths[0]].append(row)
    return rows_of


def _count_votes(file: LabelledFile, rows: Sequence[Row], words: Sequence[str]) -> None:
    """Every word in the sheet counts as offered to every tagger."""
    votes = {(row.cells.get("tagger"), word) for row in rows for word in _words_in(row)}
    file.taggers = len({row.cells.get("tagger") for row in rows})
    chosen = Counter(word for _, word in votes)
    file.shares = {word: chosen[word] / file.taggers for word in words}


def _words_in(row: Row) -> list[str]:
    """Words are spelt as in the vocabulary, which is how the default tagger knows them."""
    return [word.capitalize() for word in split_list(row.cells.get("tag", ""), ";,|")]


def _word_columns(sheet: Sheet, progress: Progress) -> list[str]:
    """A column that is not mostly shares is a title, a genre or the like."""
    words = []
    for column in sheet.columns:
        if column not in COLUMNS:
            cells = [row.cells[column] for row in sheet.rows if column in row.cells]
            if 2 * sum(_parse_share(cell) is not None for cell in cells) >= len(cells) > 0:
                words.append(column)
            else:
                progress.note(f"Passing over “{column}”, which does not hold shares from 0 to 1.")
    return words


def _share(word: str, cell: str) -> float:
    if (share := _parse_share(cell)) is None:
        raise CellError(f"{word} is “{cell}”, not a share from 0 to 1.")
    return share


def _parse_share(cell: str) -> float | None:
    try:
        share = float(cell.replace(",", "."))
    except ValueError:
        return None
    return share if 0 <= share <= 1 else None
