"""Notebook prose has one sentence to a line, so that a change to it can be reviewed.

``python -m tests.prose`` puts every chapter in that form.
"""

import re

import nbformat

from tests.pages import CHAPTERS, read

VERBATIM = re.compile(r"\$[^$]+\$|`[^`]+`|\[[^\]]*\]\([^)]*\)")
FULL_STOP = re.compile(
    r"""(?<!\bal)(?<!\bvs)(?<!\bpp)[.?!][)*"”]* +(?=[A-Z*"“({_]|[a-z][A-Z])"""
)
MARGIN = re.compile(r"[ >]*(?:[-*] |\d+\. )?")


def sentences(line):
    """Break a line of prose after each sentence, and keep it in its list or quotation."""
    margin = MARGIN.match(line)[0]
    plain = VERBATIM.sub(lambda found: "_" * len(found[0]), line)
    cuts = [stop.end() for stop in FULL_STOP.finditer(plain, len(margin))]
    parts = [line[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    return ("\n" + re.sub("[^>]", " ", margin)).join(part.rstrip() for part in parts)


def one_to_a_line(text):
    """Break the prose of a cell. Headings, directives, tables, code and displays stay whole."""
    lines, fenced = [], False
    for line in text.split("\n"):
        fences = line.count("$$") + line.count("```")
        whole = fenced or fences or line.lstrip().startswith(("#", ":", "|"))
        lines.append(line if whole else sentences(line))
        fenced ^= fences % 2 == 1
    return "\n".join(lines)


if __name__ == "__main__":
    for path in CHAPTERS:
        notebook = read(path)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = one_to_a_line(cell.source)
        nbformat.write(notebook, path)
