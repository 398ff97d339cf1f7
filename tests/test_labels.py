import numpy as np
import pytest

from simtool.errors import SimtoolError
from simtool.formats.labels import read_labelled
from simtool.formats.options import OnError, ReadOptions


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(*contents, reading=None, **options):
        paths = [tmp_path.joinpath(f"{i}.txt").relative_to(tmp_path) for i in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, encoding="utf-8")
        return read_labelled(paths, reading or ReadOptions(), **options)

    return read


def table(*tails, header=""):
    return header + "".join(f"你好\t您好\t{tail}\n" for tail in tails)


@pytest.mark.parametrize(
    ("contents", "options", "expected"),
    [
        ([table(0, 1)], {}, [0, 1]),
        ([table("TRUE", " false", "1.0", '"0"')], {}, [1, 0, 1, 0]),
        ([table(0.25, "0,5")], {}, [0.25, 0.5]),
        ([table(1, 0, 5, 2.5)], {}, [0.2, 0, 1, 0.5]),
        ([table(1, 0), table(4)], {}, [0.2, 0, 0.8]),
        ([table("0\t1", "1\t1", "2\t0")], {}, [1, 1, 0]),
        ([table("1\t1", "2\t0")], {}, [1, 0]),
        ([table("1\t0.2", header="zh\tlo\tlabel\tscore\n")], {}, [1]),
        ([table(1, 0), '{"text_a": "甲", "text_b": "乙", "score": 0.75}'], {}, [1, 0, 0.75]),
        (['{"id": 0, "zh": "甲", "lo": "乙", "label": true}'], {}, [1]),
        ([table(0.75, header="zh\tlo\tlabel\n")], {"soft": False}, [0.75]),
        ([table(0.75)], {"soft": False, "reading": ReadOptions("1,2,3")}, [0.75]),
        ([table("1\t0.9", "0\t0.8")], {"scores": "4"}, [1, 0]),
        ([table("1\t3", "0\t3")], {"column": "4"}, [1, 0]),
        ([table("doc", "doc")], {"unlabelled_are_matches": True}, [1, 1]),
        ([table(3, 3)], {"unlabelled_are_matches": True, "column": "3"}, [1, 1]),
        ([""], {}, []),
    ],
)
def test_labels(read, contents, options, expected):
    labels = read(*contents, **options).labels
    assert labels.dtype == np.float32
    assert labels.tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        (["你好\t您好\n"], {}, "0.txt: the labels are missing"),
        ([table(1, 2, 3)], {}, "the labels are missing"),
        ([table("1\t0.9", "0\t0.2")], {}, "columns 3 and 4 could each be the label.*--columns 1,2,3"),
        ([table(0.9, 0.2)], {"soft": False}, "name it: --columns 1,2,3"),
        ([table(1, 0), table(1, "maybe", 0)], {}, "1.txt, line 2: the label 'maybe'"),
        ([table(1, "nan", 0)], {}, "line 2: the label 'nan'"),
        ([table(1, 0, -1)], {}, "line 3: the label -1"),
        ([table(1, 0, 2, 1)], {}, "line 3: the label 2"),
        ([table(*[0, 1] * 10, 5)], {}, "line 21: the label 5"),
        ([table(*[0, 1] * 10), table(5, 3)], {}, "one scale"),
        ([table("yes", "No")], {"unlabelled_are_matches": True}, "Labels are 0 or 1"),
        ([table(-1, -1, 1)], {"unlabelled_are_matches": True}, "Labels are 0 or 1"),
        ([table("1\tx")], {"scores": "4"}, "line 1: the score 'x'"),
        ([table(1)], {"column": "doc"}, "'doc'"),
        ([table(1), "1\t你好\t您好\n"], {"keep_rows": True}, "cannot follow"),
    ],
)
def test_doubt_gets_a_message(read, contents, options, message):
    with pytest.raises(SimtoolError, match=message):
        read(*contents, **options)


def test_skipping_keeps_the_columns_in_step(read, caplog):
    reading = ReadOptions(on_error=OnError.skip)
    pairs = read(table("?\ta", "1\tb", "0\tc"), table("1\td"), reading=reading, column="4", keep_rows=True)
    assert (pairs.labels.tolist(), pairs.values, len(pairs.rows)) == ([1, 0, 1], ["b", "c", "d"], 3)
    assert [pairs.where(i) for i in range(3)] == ["0.txt, line 2", "0.txt, line 3", "1.txt, line 1"]
    assert "Skipped 1 malformed row" in caplog.text
