import re
from html.parser import HTMLParser

import pytest

import geoseg_rs as gs
from commands import table
from geoseg_rs.report.saving import figure_paths

IMAGE, TRUTH = gs.sample_scene((64, 64))
NAMES = ["=1+1.png", '../<script>"$x^$.tif']


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text.append(text.strip())


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    @gs.global_method
    def odd(histogram):
        raise gs.MethodError("no <b>$\\nope$</b>")

    odd.name = "$\\odd$<i>"
    found = gs.compare(dict.fromkeys(NAMES, IMAGE), ["otsu", odd], truth=TRUTH)
    return found, found.save(tmp_path_factory.mktemp("report") / "out")


def test_the_page_needs_no_other_file(report):
    text = report[1].read_text("utf-8")
    links = [
        value for _, tag in Page(text).tags for key, value in tag.items() if key in ("src", "href")
    ]
    links += re.findall(r"url\((.*?)\)", text)
    assert len(links) > 8
    assert all(link.startswith(("data:image/", "#")) for link in links)


def test_the_page_has_curves_and_marked_failures_and_keeps_text_as_text(report):
    page = Page(report[1].read_text("utf-8"))
    tags = [tag for tag, _ in page.tags]
    assert tags.count("polyline") == 2
    assert not {"script", "i"} & set(tags)
    assert set(NAMES) <= set(page.text)
    assert ("td", {"class": "failed", "title": "no <b>$\\nope$</b>"}) in page.tags


def test_the_tables_hold_the_rows_and_no_formula(report):
    found, page = report
    rows = table(page.with_name("results.csv"))
    assert [row["status"] for row in rows] == ["ok", "failed"] * 2
    assert (rows[0]["image"], float(rows[0]["dice"])) == ("'=1+1.png", found.rows[0]["dice"])
    assert table(page.with_name("thresholds.csv"))[0]["otsu"] == rows[0]["threshold"]
    assert table(page.with_name("ranking.csv"))[0]["method"] == "otsu"
    assert len(list(page.parent.glob("figures/*.png"))) == 2


def test_the_page_says_when_the_truth_looks_inverted(report, tmp_path):
    page = gs.compare(IMAGE, "otsu", truth=~TRUTH).save(tmp_path)
    assert "--truth-foreground dark" in page.read_text("utf-8")
    assert "--truth-foreground dark" not in report[1].read_text("utf-8")


def test_a_report_is_replaced_only_when_asked(tmp_path):
    (tmp_path / "ranking.csv").write_text("old")
    found = gs.compare(IMAGE, "otsu")
    with pytest.raises(FileExistsError):
        found.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["ranking.csv"]
    assert found.save(tmp_path, overwrite=True).exists()
    assert not (tmp_path / "ranking.csv").exists()


def test_each_figure_gets_a_file_of_its_own(tmp_path):
    names = ["a.png", "A.tif", "a-detail.png", "../a", "", "/", "é" * 300, "\udcff.png"]
    paths = figure_paths(tmp_path, names)
    assert {path.parent for path in paths} == {tmp_path / "figures"}
    stems = [path.stem.casefold() + end for path in paths for end in ("", "-detail")]
    assert len(set(stems)) == len(stems)
    assert max(len(path.name.encode()) for path in paths) < 200
