"""The commands in the manual do what it shows."""

import pytest

from transcripts import each_page, run_page


@each_page(slow=False)
def test_page(page, tmp_path):
    run_page(page.read_text(), tmp_path)


@pytest.mark.parametrize(
    "transcript",
    ["$ false", "$ echo one\ntwo", "$ echo error\nerror", "$ seq 2\n2\n1", "$ exit\n$ true"],
)
def test_a_page_that_is_wrong_fails(transcript, tmp_path):
    with pytest.raises(AssertionError):
        run_page(f"```console\n{transcript}\n```\n", tmp_path)
