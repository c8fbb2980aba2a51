"""The pages of the manual whose commands take long."""

from transcripts import each_page, run_page


@each_page(slow=True)
def test_page(page, tmp_path):
    run_page(page.read_text(), tmp_path)
