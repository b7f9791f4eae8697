"""Chapters use only what the reference documents, so a reader's copy outlives a refactoring."""

import ast
import posixpath
import re
from importlib import import_module
from types import ModuleType

import pytest
from sphinx.util.inventory import InventoryFile

from tests.pages import BUILD, each_chapter, read


@pytest.fixture(scope="module")
def documented():
    with (BUILD / "html/objects.inv").open("rb") as file:
        inventory = InventoryFile.load(file, "", posixpath.join)
    return {name for kind in inventory if kind[:3] == "py:" for name in inventory[kind]}


def library_names(code):
    """Return the full names of all that the code imports or reaches in the library's modules."""
    nodes, imported = list(ast.walk(ast.parse(code))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {a.asname or a.name: prefix + a.name for a in node.names}
    names = set(imported.values())
    for node in nodes:
        if isinstance(node, ast.Attribute):
            first, *rest = re.match(r"[\w.]*", ast.unparse(node))[0].split(".")
            name = imported.get(first, "")
            while rest and name.startswith("sdrteach") and is_module(name):
                name += f".{rest.pop(0)}"
            names.add(name)
    return {
        name for name in names if name.startswith("sdrteach") and not is_module(name)
    }


def is_module(name):
    """Answer as ``from parent import last`` would: a function may hide its own module."""
    parent, _, last = name.rpartition(".")
    found = getattr(import_module(parent), last, None) if parent else None
    return isinstance(found or import_module(name), ModuleType)


@each_chapter
def test_a_chapter_uses_only_documented_names(path, documented):
    code = "\n".join(
        cell.source for cell in read(path).cells if cell.cell_type == "code"
    )
    assert library_names(code) - documented == set()


def test_an_internal_name_would_be_noticed(documented):
    code = (
        "import sdrteach as sdr; from sdrteach.core import rows; rows.settled; sdr.sir"
    )
    assert library_names(code) - documented == {"sdrteach.core.rows.settled"}
