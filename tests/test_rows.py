"""The row reader and writer: tables of small inputs, and seeded properties."""

import csv
import gzip
import io
import json
import random
from pathlib import Path
from unittest import mock

import pytest

from simtool.errors import SimtoolError
from simtool.formats import streams
from simtool.formats.options import Format, OnError, ReadOptions
from simtool.formats.output import RowWriter
from simtool.formats.rows import Batch, read_pairs, read_texts

PAIRS = [("怎么还款", "如何还钱"), ("密码忘了", "今天下雨")]
SKIP = {"on_error": OnError.skip}


def fed(chunks):
    """Make the input arrive in these pieces."""
    return mock.patch.object(streams, "_chunks", lambda path: iter(chunks))


def encoded(content):
    return content if isinstance(content, bytes) else content.encode()


def read(content, reader=read_pairs, **options):
    with fed(content if isinstance(content, list) else [encoded(content)]):
        return [row for batch in reader([Path("-")], ReadOptions(**options)) for row in zip(*batch.texts, strict=True)]


def rewritten(content, write, reader=read_pairs, **writer_options):
    out = io.BytesIO()
    with fed([encoded(content)]):
        rows = reader([Path("-")], ReadOptions())
        writer = RowWriter(out, rows.layout, **writer_options)
        for batch in rows:
            write(writer, batch)
    return out.getvalue().decode()


SHAPES = {
    "plain": "怎么还款\t如何还钱\t1\n密码忘了\t今天下雨\t0\n",
    "no label or last line end": "怎么还款\t如何还钱\n密码忘了\t今天下雨",
    "crlf and empty rows": "\r\n怎么还款\t如何还钱\r\n \r\n\t\r\n密码忘了\t今天下雨\r\n\r\n",
    "cr": "怎么还款\t如何还钱\r密码忘了\t今天下雨\r",
    "header": "TEXT_A\tText B\tlabel\n怎么还款\t如何还钱\t1\n密码忘了\t今天下雨\t0\n",
    "chinese header": "句子1\t句子2\t标签\n怎么还款\t如何还钱\t1\n密码忘了\t今天下雨\t0\n",
    "only label is known": "ask,again,label\n怎么还款,如何还钱,1\n密码忘了,今天下雨,0\n",
    "id": "1\t怎么还款\t如何还钱\t1\n2\t密码忘了\t今天下雨\t0\n",
    "label first": "1\t怎么还款\t如何还钱\n0\t密码忘了\t今天下雨\n",
    "third chinese column": "id,category,query1,query2\n0,贷款,怎么还款,如何还钱\n1,账号,密码忘了,今天下雨\n",
    "semicolons": "怎么还款;如何还钱;0,9\n密码忘了;今天下雨;0,1\n;;\n",
    "quotes": '"text_a","text_b"\n"怎么还款","如何还钱"\n"密码忘了","今天下雨"\n',
    "title": "三月, 导出\n\ntext_a\ttext_b\n怎么还款\t如何还钱\n密码忘了\t今天下雨\n",
    "excel's hint": "sep=;\ntext_a;text_b\n怎么还款;如何还钱\n密码忘了;今天下雨\n",
    "padded title": "三月导出,,\n,,\ntext_a,text_b,label\n怎么还款,如何还钱,1\n密码忘了,今天下雨,0\n",
    "stray last tab": "怎么还款\t如何还钱\n密码忘了\t今天下雨\t\n",
    "double pipe": "a-01||怎么还款||如何还钱||5\na-02||密码忘了||今天下雨||0\n",
    "json": '{"id": 7, "sentence1": "怎么还款", "sentence2": "如何还钱"}\n'
    '{"sentence2": "今天下雨", "sentence1": "密码忘了"}\n',
    "json with other keys": '{"x": "怎么还款", "y": "如何还钱", "n": [1]}\n {"x": "密码忘了", "y": "今天下雨"} \n',
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-be"])
def test_every_shape_reads_alike_in_every_encoding(shape, encoding):
    data = ("\ufeff" * (encoding == "utf-16-be") + SHAPES[shape]).encode(encoding)
    assert read(data) == PAIRS
    if shape not in ("title", "padded title", "excel's hint"):
        assert read([data[i : i + 1] for i in range(len(data))]) == PAIRS


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('"你好\t您好\n早\t晚"\n上\t下\n', {}, [('"你好', "您好"), ("早", '晚"'), ("上", "下")]),
        ("你\u2028好\t您\x85\x0b\x1c\0好\n", {}, [("你\u2028好", "您\x85\x0b\x1c\0好")]),
        ('"你,\n""好""",您好\n', {}, [('你,\n"好"', "您好")]),
        ("iPhone\t苹果手机\t1\n", {}, [("iPhone", "苹果手机")]),
        ("\t您好\t0\n", {}, [("", "您好")]),
        ("你好,在吗;您好;1\n", {}, [("你好,在吗", "您好")]),
        ('你好,"您好;在吗"\n', {}, [("你好", "您好;在吗")]),
        ("BMW宝马\tMZ\n", {}, [("BMW宝马", "MZ")]),
        ("标签\tປ້າຍ\n", {}, [("标签", "ປ້າຍ")]),
        ("你好\tສະບາຍດີ\tzh\tlo\n", {}, [("你好", "ສະບາຍດີ")]),
        ("问题1\t问题2\t1\n", {}, [("问题1", "问题2")]),
        ("甲\t乙\t丙\n", {"columns": "3,1"}, [("丙", "甲")]),
        ("左\t中\t右\n甲\t乙\t丙\n", {"columns": "左,右"}, [("甲", "丙")]),
        ("左\t右\n甲\t乙\n", {"header": True}, [("甲", "乙")]),
        ("标题\n左\t右\n甲\t乙\n", {"header": True}, [("甲", "乙")]),
        ("左\t右\n\tlabel\n", {"header": True}, [("", "label")]),
        ("text_a\ttext_b\n", {"header": False}, [("text_a", "text_b")]),
        ('"甲\t乙",丙\n', {"format": Format.csv}, [("甲\t乙", "丙")]),
        ("學習\t學校\n".encode("big5"), {"encoding": "big5"}, [("學習", "學校")]),
        ("\ufeff甲\t乙\n\ufeff丙\t丁\n", {}, [("甲", "乙"), ("丙", "丁")]),
        ('{"text_a": 12, "text_b": "十二"}\n', {}, [("12", "十二")]),
        ("", {}, []),
        ("text_a\ttext_b\n", {}, []),
    ],
)
def test_pairs(content, options, expected):
    assert read(content, **options) == expected


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('为什么可以借5000,但是不成功\n"好\n\n问题\n', {}, [("为什么可以借5000,但是不成功",), ('"好',), ("问题",)]),
        ("问题\n怎么办\n", {}, [("问题",), ("怎么办",)]),
        ('Question\n好,坏\n"甲,\n乙"\n', {}, [("好,坏",), ("甲,\n乙",)]),
        ("常见问题\nid,question,answer\n1,怎么还,点这里\n", {}, [("怎么还",)]),
        ("问题,答案\n怎么还,点这里\n", {}, [("怎么还",)]),
        ("a-17\t怎么还\t1\n", {}, [("怎么还",)]),
        ("iPhone\t苹果\t1\n", {}, [("iPhone", "苹果")]),
        ("怎么还\t点这里\n", {"columns": "2"}, [("点这里",)]),
        ("怎么还,点这里\n", {"columns": "2"}, [("点这里",)]),
        ("怎么还,点这里\n", {"format": Format.csv}, [("怎么还", "点这里")]),
        ("怎么还\t点这里\n", {"format": Format.lines}, [("怎么还\t点这里",)]),
        ("text\n怎么还\nlabel,text\n", {}, [("怎么还",), ("label,text",)]),
        ("内容\n怎么还\n", {"header": True}, [("怎么还",)]),
        ('{"id": 1, "text": "怎么还", "note": "旧"}\n', {}, [("怎么还",)]),
        ("{笑}你好\n[图片]\n", {}, [("{笑}你好",), ("[图片]",)]),
        ("为什么\n怎么办\n".encode("gbk"), {}, [("为什么",), ("怎么办",)]),  # its first line is valid UTF-8 too
    ],
)
def test_single_texts(content, options, expected):
    assert read(content, read_texts, **options) == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("甲\t乙\t丙\n", {}, "line 1: cannot tell.*--columns"),
        ("category,query1,label\n贷款,你好,1\n", {}, "cannot tell"),
        ("q17\t你好\t1\n", {}, "cannot tell"),
        ("甲,乙;丙\n", {}, "commas and semicolons"),
        ("label,ask,again\n甲,乙,0\n", {}, "line 2: the header puts the label in column 1"),
        ("甲|乙\n", {}, r"line 1: .*'\|' is not a separator"),
        ("甲\t乙\n", {"columns": "2,2"}, "twice"),
        ("甲\t乙\n", {"columns": "1"}, "must name two"),
        ("甲\t乙\n", {"columns": "0,1"}, "columns are 1 to 2"),
        ("text_a\ttext_b\n甲\t乙\n", {"columns": "text_a,b"}, r"'b'.*1 \(text_a\) and 2 \(text_b\)"),
        ("甲\t乙\n", {"format": Format.lines}, "needs two"),
        ("甲\t乙\n", {"encoding": "rot13"}, "not a text encoding"),
        ("甲\t乙\n", {"encoding": "utf-16"}, "--encoding"),
        ('[{"text_a": "甲", "text_b": "乙"}]', {}, "jq -c"),
        ('{"text_a": "甲", "text_b": null}', {}, "no text under 'text_b'"),
        ('{"text_a": "甲", "text_b": "\\ud800"}', {}, "surrogate"),
        ('{"text_a":' + "[" * 100_000, {}, "not one JSON object"),
        ("甲\t" + "乙" * 4097, {}, "4,097 characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_doubt_gets_a_message(content, options, message):
    with pytest.raises(SimtoolError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("good", "bad", "reason"),
    [
        ("你好\t您好", "你好", "1 field"),
        ("你好\t您好", "你\t好\t您", "3 fields"),
        ("你好\t您好", b"\xff\t\xfe", "does not decode as UTF-8"),
        ("你好\t您好", "你好\t您好".encode("gbk"), "does not decode as UTF-8"),
        ("你好\t您好", "a\t" + "好" * 400_000, "over 1 MiB"),
        ("你好,您好", '"你好,您好', "not closed"),
        ("你好,您好", '"你"好,您好', "not closed"),
        ('{"zh": "你好", "lo": "您好"}', '{"zh": "你好"}{}', "not one JSON object"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_row_stops_after_those_before_or_is_skipped(good, bad, reason, caplog):
    data = b"\n".join([encoded(good), encoded(bad), encoded(good), b""])
    with fed([data]):
        batches = iter(read_pairs([Path("-")], ReadOptions()))
        assert len(next(batches)) == 1
        with pytest.raises(SimtoolError, match=f"stdin, line 2: .*{reason}"):
            next(batches)
    assert read(data, **SKIP) == [("你好", "您好")] * 2
    assert "line 2" in caplog.text and "Skipped 1 malformed row" in caplog.text


def test_an_endless_line_is_refused_at_once():
    with fed(iter(lambda: b"a" * 65536, None)), pytest.raises(SimtoolError, match="line 1: the line is over 1 MiB"):
        list(read_pairs([Path("-")], ReadOptions()))


def test_a_title_that_a_pipe_sent_alone_is_dropped_or_reported():
    assert read([line.encode() for line in SHAPES["title"].replace(",", "").splitlines(keepends=True)]) == PAIRS
    feed = ["常见问题\n".encode(), b"id,question\n", "1,怎么还\n".encode()]
    with pytest.raises(SimtoolError, match=r"line 2: .*--header"):
        read(feed, read_texts)
    with pytest.raises(SimtoolError, match=r"line 3: .*--header"):
        read([b"[\n", *feed], read_texts)
    assert read(feed, read_texts, header=True) == [("怎么还",)]


def test_gbk_after_megabytes_of_ascii_in_a_gzip(tmp_path):
    path = tmp_path / "pairs.dat"
    path.write_bytes(
        gzip.compress(b"how to pay back\thow do I repay\n" * 80_000 + SHAPES["cr"].encode("gbk"), 1, mtime=0)
    )
    batches = list(read_pairs([path], ReadOptions()))
    assert max(map(len, batches)) == 16_384
    rows = Batch.join(batches)
    assert (len(rows), rows.fields(80_001), rows.where(80_001)) == (80_002, list(PAIRS[1]), f"{path}, line 80002")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(SHAPES["plain"].encode(), mtime=0)[:-9], "cut off"),
        (b"\x1f\x8b junk data", "damaged"),
        (b"PK\x03\x04", "CSV"),
    ],
)
def test_files_that_are_not_text(tmp_path, content, message):
    (tmp_path / "pairs").write_bytes(content)
    with pytest.raises(SimtoolError, match=message):
        list(read_pairs([tmp_path / "pairs"], ReadOptions()))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"甲\t乙 \r\n', '"甲\t乙 \t0.2500\n'),
        ('标题\ntext_a;text_b;Score\n"甲";乙;1\n', 'text_a;text_b;Score;score_2\n"甲";乙;1;0.2500\n'),
        ("zh\tlo\n", "zh\tlo\tscore\n"),
        (
            '{"zh":"\\u7532","lo":"b","n":1.10}\n{"zh":"a","lo":"b","score":1}\n',
            '{"zh":"\\u7532","lo":"b","n":1.10, "score": 0.2500}\n{"zh":"a","lo":"b","score":1, "score_2": 0.2500}\n',
        ),
    ],
)
def test_scored_rows_are_otherwise_unchanged(content, expected):
    assert rewritten(content, lambda writer, batch: writer.write(batch, [0.25] * len(batch)), scored=True) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("7\t甲\t乙\n", '7\ta,"b\tc d\t0\n'),
        ("zh,lo,label\n甲,乙,TRUE\n", 'zh,lo,label\n"a,""b",c\td,false\n'),
        ("zh,lo\n甲,乙\n", 'zh,lo,label\n"a,""b",c\td,0\n'),
        ('{"zh": "甲", "lo": "乙", "label": "1"}\n', '{"zh": "a,\\"b", "lo": "c\\td", "label": "0"}\n'),
        ('{"zh": "甲", "lo": "乙"}\n', '{"zh": "a,\\"b", "lo": "c\\td", "label": 0}\n'),
    ],
)
def test_new_rows_follow_their_source(content, expected):
    def write(writer, batch):
        writer.write_new(batch, [['a,"b'], ["c\td"]], [0.0])

    assert rewritten(content, write, labelled=True) == expected


def random_pieces(rng, data):
    cuts = sorted(rng.sample(range(len(data) + 1), min(len(data), rng.randrange(12))))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True) if end > start]


@pytest.mark.parametrize("form", ["\t", ",", ";", "json"])
def test_any_texts_survive_reading_and_writing_however_they_arrive(form):
    rng = random.Random(0)
    alphabet = [*'好坏ນ້ a1,;"\\{|\u2028\x85😀', *("" if form == "\t" else "\t\n")]
    for _ in range(150):
        pairs = [tuple("字字" + "".join(rng.choices(alphabet, k=rng.randrange(6))) for _ in "ab") for _ in range(5)]
        out = io.StringIO()
        if form == "json":
            out.writelines(json.dumps({"zh": a, "lo": b}, ensure_ascii=rng.random() < 0.5) + "\n" for a, b in pairs)
        elif form == "\t":
            out.writelines(f"{a}\t{b}\r\n" for a, b in pairs)
        else:
            csv.writer(out, delimiter=form).writerows([("text_a", "text_b"), *pairs])
        data = out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030"]))
        assert read(random_pieces(rng, data)) == pairs
        swapped = rewritten(data, lambda writer, batch: writer.write_replaced(batch, batch.texts[::-1]))
        assert read(swapped) == [pair[::-1] for pair in pairs]


SOUP = [
    *map(
        str.encode,
        ["你好", "您好", "ສະບາຍ", "text_a", "text_b", "label", "text", '{"zh":"你好","lo":"', '"}', "\ufeff"],
    ),
    *(
        b"\t",
        b"\t",
        b",",
        b",",
        b";",
        b"||",
        b'"',
        b'""',
        b"\n",
        b"\n",
        b"\n",
        b"\r\n",
        b" ",
        b"1",
        b"0.5",
        b"\0",
        b"[",
    ),
]


def outcome(content, reader, options):
    try:
        return read(content, reader, **options)
    except SimtoolError as error:
        return str(error)


@pytest.mark.parametrize("reader", [read_pairs, read_texts])
def test_junk_gives_rows_or_a_message_and_a_feed_gives_what_a_file_does(reader, rounds=1500):
    rng = random.Random(1)
    choices = [{}, {}, SKIP, {"header": True}, {"columns": "2,1"}, {"format": Format.csv, **SKIP}]
    for _ in range(rounds):
        data, options = b"".join(rng.choices(SOUP, k=rng.randrange(25))), rng.choice(choices)
        whole, feed = outcome(data, reader, options), outcome(data.splitlines(keepends=True), reader, options)
        assert whole == feed or isinstance(feed, str), (data, options)  # a feed may stop, but never misread
