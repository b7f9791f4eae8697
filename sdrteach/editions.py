"""The chapters as files: a reader's copies, their editions, and the student edition."""

import json
import re
from pathlib import Path

from . import __version__

PACKAGE = Path(__file__).parent
CHAPTER = "[0-9][0-9]_*.ipynb"
# Where this edition goes, inside a folder that holds another.
BESIDE = f"edition-{__version__}"
STUDENT = ".no-solutions"  # an empty file, which marks a folder of the student edition
# A directive ends at the first line that repeats its opening fence.
SOLUTION = re.compile(r"^(:{3,})\{solution\}.*?^\1$\n*", re.DOTALL | re.MULTILINE)


def chapters() -> list[Path]:
    """Return the chapters: inside the package in a wheel, and beside it in a checkout."""
    pattern = f"notebooks/{CHAPTER}"
    return sorted([*PACKAGE.glob(pattern)] or PACKAGE.parent.glob(pattern))


def without_solutions(text: bytes) -> bytes:
    """Return a notebook less its solutions. The exercises, starters and checks stay."""
    notebook = json.loads(text)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = SOLUTION.sub("", "".join(cell["source"])).rstrip()
    notebook["cells"] = [
        cell
        for cell in notebook["cells"]
        if cell["source"] and "solution" not in cell["metadata"].get("tags", [])
    ]
    return json.dumps(notebook, indent=1).encode()


def edition(path: Path) -> str | None:
    """Return a chapter's edition, or None if the file does not tell."""
    try:
        about = json.loads(path.read_bytes())["metadata"]["sdrteach"]
        return str(about.get("edition", "0.1.0"))  # the first edition has no number
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def copies(folder: Path) -> list[Path]:
    """Return the reader's chapters, of every edition."""
    found = [*folder.glob(CHAPTER), *folder.glob(f"edition-*/{CHAPTER}")]
    names = {chapter.name for chapter in chapters()}
    return sorted(p for p in found if p.is_file() and (p.name in names or edition(p)))


def find_home(folder: Path) -> Path:
    """Return the place for this edition: ``folder``, unless another edition is in the way.

    An edition's chapters stay together, so that the links between them lead to that edition.
    """
    if (folder / BESIDE).is_dir():
        return folder / BESIDE
    found = {edition(folder / chapter.name) for chapter in chapters()} - {None}
    # A chapter that does not tell its edition is taken to be of its neighbours'.
    if found == {__version__} or not copies(folder):
        return folder
    return folder / BESIDE


def is_student_edition(folder: Path) -> bool:
    """Say whether ``folder`` is marked so, or at least half its chapters lack their solutions.

    The first edition left no mark, and a hidden file may be lost when a folder is handed out.
    """
    texts = [path.read_bytes() for path in copies(folder)]
    solved = [b"{solution}" in text for text in texts if b"{exercise}" in text]
    return (folder / STUDENT).exists() or solved.count(False) >= max(sum(solved), 1)


def copy_chapters(folder: Path, home: Path, solutions: bool = True) -> list[Path]:
    """Copy the chapters that ``home`` lacks, and return those that it has in another version."""
    moving = not home.exists()
    home.mkdir(parents=True, exist_ok=True)
    for place in (folder, home):
        if not solutions and not (place / STUDENT).exists():
            (place / STUDENT).touch()
    kept = []
    for chapter in chapters():
        copy, text = home / chapter.name, chapter.read_bytes()
        text = text if solutions else without_solutions(text)
        if moving and edition(folder / chapter.name) == __version__:
            # Her work on this edition, found among another's chapters, comes along.
            copy.write_bytes((folder / chapter.name).read_bytes())
        if not copy.exists():
            copy.write_bytes(text)
        elif copy.read_bytes() != text:
            kept.append(copy)
    return kept
