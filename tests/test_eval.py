import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

HOSTILE = "<script>alert(1)</script>[red]\x1b[2J"
SCORED = (
    "text_a\ttext_b\tlabel\tkind\tscore\n"
    "怎么还款\t如何还款\t1\tloan\t0.9\n"
    "怎么借钱\t如何贷款\t1\tloan\t0.5\n"
    "额度多少\t利息多少\t0\tloan\t0.1\n"
    f"{HOSTILE}\t密码忘了\t1\t{HOSTILE}\t0.3\n"
    f"修改密码\t修改号码\t0\t{HOSTILE}\t0.7\n"
)
# The rules score these 1 and 0, whatever the model.
RULED = "你好\t你好\t1\n你好\t\t0\n" * 10
EXAMPLES = Path(__file__).parent.parent / "examples"


def test_json_has_the_exact_metrics(cli):
    result = json.loads(cli("eval", "--scores", "score", "--by", "kind", "--json", stdin=SCORED).stdout)
    expected = {"rows": 5, "accuracy": 0.6, "precision": 2 / 3, "recall": 2 / 3, "f1": 2 / 3, "auc": 2 / 3, "tp": 2}
    assert {key: result[key] for key in expected} == pytest.approx(expected)
    assert {group: metrics["accuracy"] for group, metrics in result["by"].items()} == {"loan": 1, HOSTILE: 0}
    assert result["edit_distance"]["auc"] == pytest.approx(1 / 12)
    assert result["intervals"]["accuracy"][0] < 0.6 < result["intervals"]["accuracy"][1]


def test_a_model_is_named_and_compared_with_given_scores(cli):
    assert "Model zh at threshold 0.5. Rows: 20; matches: 10." in cli("eval", stdin=RULED).stdout
    stdin = RULED.replace("\n", "\t0.6\n")
    done = cli(
        "eval", "--scores", 4, "--baseline", "zh", "--json", "--require", "gain.auc.high>=0", stdin=stdin, status=1
    )
    result = json.loads(done.stdout)
    assert (result["baseline"]["model"], result["gain"]["auc"]["value"]) == ("zh", -0.5)
    assert result["requirements"] == [{"test": "gain.auc.high>=0", "value": -0.5, "passed": False}]


def test_refused_rows_are_skipped_only_on_request(cli):
    stdin = RULED + "你好\tສະບາຍດີ\t1\n"
    assert "line 21" in cli("eval", stdin=stdin, status=2).stderr
    result = json.loads(cli("eval", "--json", "--on-error", "skip", stdin=stdin).stdout)
    assert (result["rows"], result["skipped"], result["f1"]) == (20, 1, 1)


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["--require", "accuracy>=0.6", "--require", " Rows == 5", "--require", "f1.low<0.6"], 0, ""),
        (["--require", "recall==1", "--threshold", 0.3], 0, ""),
        (["--require", "accuracy>0.6", "--require", "fp<=1"], 1, "accuracy is 0.6"),
        (["--require", "worst.accuracy>0", "--by", "kind"], 1, "worst.accuracy is 0"),
        (["--require", "precision>=0", "--threshold", 2], 2, "undefined"),
        (["--require", "f2>=0"], 2, "no metric 'f2'"),
        (["--require", "f1"], 2, "in quotes"),
        (["--require", "gain.f1>=0"], 2, "needs --baseline"),
        (["--model", "zh"], 2, "not both"),
    ],
)
def test_gates(cli, args, status, message):
    assert message in cli("eval", "--scores", "score", *args, stdin=SCORED, status=status).stderr


@pytest.mark.parametrize(
    ("stdin", "message"),
    [("", "no rows"), ("text_a\ttext_b\tlabel\n", "no rows"), ("你好\t您好\t0.9\n", "--columns 1,2,3")],
)
def test_a_gate_never_passes_on_nothing(cli, stdin, message):
    assert message in cli("eval", "--require", "f1>=0", stdin=stdin, status=2).stderr


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data)


def test_text_stays_text_in_the_terminal_and_the_report(cli, tmp_path):
    done = cli("eval", "--scores", "score", "--by", "kind", "--report", tmp_path / "page", stdin=SCORED)
    shown = HOSTILE.replace("\x1b", "\\x1b")
    assert shown in done.stdout and "\x1b" not in done.stdout
    page = Page(tmp_path / "page")
    assert page.tags.count("svg") == 4 and page.texts.count(shown) == 2 and "stdin, line 6" in page.texts
    assert "script" not in page.tags and not page.attributes & {"src", "href"}


def test_a_report_on_one_row_of_unbounded_scores(cli, tmp_path):
    done = cli("eval", "--scores", 4, "--report", tmp_path / "page", stdin="你好\t您好\t1\t-7.5\n")
    assert Page(tmp_path / "page").tags.count("svg") == 1 and not done.stderr


@pytest.mark.parametrize(("rows", "status"), [(RULED, 0), (RULED + "你好\t你好\t0\n" * 40, 1)], ids=["good", "bad"])
def test_the_ci_example(tmp_path, rows, status):
    (tmp_path / "test.tsv").write_text(rows, "utf-8")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run([EXAMPLES / "ci-gate.sh", "test.tsv", "zh", "zh"], cwd=tmp_path, env=env, capture_output=True)
    assert done.returncode == status, done.stderr
    assert (tmp_path / "report.html").exists()
