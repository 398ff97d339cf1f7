import pytest

from simtool.errors import SimtoolError
from simtool.text.decompose import lao_units, phonemes, read_stroke_table, strokes, units


@pytest.mark.parametrize(
    ("word", "expected"),
    [("十", "㇐㇑"), ("大人", "㇐㇒㇏㇒㇏"), ("口", "㇑㇕㇐"), ("貝", "㇑㇕㇐㇐㇐㇒㇔"), ("a𠮷", "a𠮷")],
)
def test_strokes(word, expected):
    assert strokes(word) == units(word) == list(expected)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("ເມືອງ", "ມ ເ◌ືອ ງ"),
        ("ເຂົ້າ", "ຂ ເ◌ົາ \u0ec9"),
        ("ເກາະ", "ກ ເ◌າະ"),
        ("ນ້ຳ", "ນ ◌ຳ \u0ec9"),
        ("ຫົວ", "ຫ ◌ົວ"),
        ("ເຫຼົ້າ", "ຫຼ ເ◌ົາ \u0ec9"),
        ("ແຂວງ", "ຂ ວ ແ◌ ງ"),
        ("ເວລາ", "ວ ເ◌ ລ ◌າ"),
        ("ໂຮງຮຽນ", "ຮ ໂ◌ ງ ຮ ◌ຽ ນ"),
    ],
)
def test_lao_units(word, expected):
    assert lao_units(word) == units(word) == expected.split()


@pytest.mark.parametrize(
    ("word", "expected"),
    [("银行", "in 2 h ang 2"), ("行走", "x ing 2 z ou 3"), ("女的", "n v 3 d e 5"), ("a1嗯𠮷", "a 1 n 2 𠮷")],
)
def test_phonemes(word, expected):
    assert phonemes(word) == expected.split()


@pytest.mark.parametrize(
    ("content", "expected"),
    [("十\t12\n", ["1", "2"]), ("字,笔画\r\n十,12\r\n", ["1", "2"]), ("乛\t横钩\n十\t横 竖\n", ["横", "竖"])],
)
def test_stroke_tables(tmp_path, content, expected):
    (tmp_path / "table").write_text(content, "utf-8")
    assert read_stroke_table(tmp_path / "table")["十"] == expected


@pytest.mark.parametrize(("content", "message"), [("十\t12\n大人\t134\n", "line 2"), ("", "empty")])
def test_bad_stroke_tables(tmp_path, content, message):
    (tmp_path / "table").write_text(content, "utf-8")
    with pytest.raises(SimtoolError, match=message):
        read_stroke_table(tmp_path / "table")


def test_a_line_for_each_word(cli):
    assert cli("decompose", stdin="大人ຫນ້າ\n").stdout == "大人\t㇐ ㇒ ㇏ ㇒ ㇏\nໜ້າ\tໜ ◌າ \u0ec9\n"
    assert cli("decompose", "--unit", "phonemes", stdin="中國\n").stdout == "中国\tzh ong 1 g uo 2\n"


def test_a_users_table_on_segmented_text(cli, tmp_path):
    (tmp_path / "table").write_text("十\t12\n", "utf-8")
    assert (
        cli("decompose", "--segmented", "--table", tmp_path / "table", stdin="十國 十\n").stdout
        == "十國\t1 2 國\n十\t1 2\n"
    )
