"""Files that hold several pieces of code, each under a line `//--- name`."""

import re


def read_sections(path):
    _, *pieces = re.split(r"^//--- (\w+)\n", path.read_text(), flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2]))
