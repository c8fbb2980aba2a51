"""The commands in the manual do what it shows."""

import re

import pytest

from harness import ROOT
from transcripts import each_page, run_page


@each_page(slow=False)
def test_page(page, tmp_path):
    run_page(page.read_text(), tmp_path)


def test_links_lead_to_headings():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]*)#(.*?)\)", page.read_text()):
            text = (page.parent / (target or page.name)).read_text().lower()
            headings = re.findall(r"^#+ (.*)", re.sub(r"[`,:]", "", text), re.MULTILINE)
            assert anchor in [heading.replace(" ", "-") for heading in headings], page.name


@pytest.mark.parametrize(
    "transcript",
    ["$ false", "$ echo one\ntwo", "$ echo error\nerror", "$ seq 2\n2\n1", "$ exit\n$ true"],
)
def test_a_page_that_is_wrong_fails(transcript, tmp_path):
    with pytest.raises(AssertionError):
        run_page(f"```console\n{transcript}\n```\n", tmp_path)
