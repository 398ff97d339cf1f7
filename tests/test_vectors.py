import gzip
import io
import os
import random
import threading

import numpy as np
import pytest

from simtool.errors import SimtoolError
from simtool.formats.vectors import Vectors, read_vectors, write_vectors

WORDS = ["密码忘记", "银行\u3000卡片", "iPhone", "15"]
MATRIX = np.array([[1, -2.5, 0], [0.25, 1e-3, 3], [4, 5, 6], [7, 8, 9]], np.float32)
ROWS = "密码忘记 1 -2.5 0\n银行\u3000卡片 0.25 1e-3 3\niPhone 4 5 6\n15 7 8 9\n"
TEXT = "4 3\n" + ROWS


def binary(end=b"\n", matrix=MATRIX):
    rows = (word.encode() + b" " + row.tobytes() + end for word, row in zip(WORDS, matrix, strict=True))
    return b"4 3\n" + b"".join(rows)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "v.vec"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_vectors(path, **options)

    return read


FORMS = {
    "word2vec": TEXT,
    "no header": ROWS,
    "trailing space": TEXT.replace("\n", " \n"),
    "no last line end": TEXT.rstrip(),
    "tabs": TEXT.replace(" ", "\t"),
    "padded": TEXT.replace(" ", "  "),
    "empty lines": "\n" + TEXT.replace("\n", "\n\n"),
    "BOM and CRLF": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "GBK": TEXT.encode("gbk"),
    "UTF-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode(), mtime=0),
    "binary": binary(),
    "binary with no line ends": binary(end=b""),
    "gzipped binary": gzip.compress(binary(), mtime=0),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(read, form):
    vectors = read(FORMS[form])
    assert vectors.words == WORDS
    assert vectors.matrix.dtype == np.float32 and vectors.matrix.flags.writeable
    assert (vectors.matrix == MATRIX).all()


@pytest.mark.parametrize("content", [TEXT, ROWS, binary()], ids=["text", "no header", "binary"])
def test_keeps_only_what_is_asked_for(read, content):
    vectors = read(content, wanted={"iphone", "15", "absent"}, key=str.lower)
    assert (vectors.words, vectors.matrix.tolist()) == (["iphone", "15"], [[4, 5, 6], [7, 8, 9]])
    assert read(content, limit=2).words == WORDS[:2]
    assert read(content, key=lambda word: "same").matrix.tolist() == [[1, -2.5, 0]]
    assert read(content, wanted=set()).matrix.shape == (0, 3)


def test_numbers_of_unwanted_words_are_not_parsed(read):
    assert read("a 1 2\nb x y\n", wanted={"a"}).words == ["a"]


def test_odd_words(read):
    assert read("a 1 2\n. . . 3 4\n\u3000 5 6\n# 7 8\nb\u2028c 9 0\n").words == [
        "a",
        ". . .",
        "\u3000",
        "#",
        "b\u2028c",
    ]


def test_a_pipe_loses_no_row(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[ROWS.encode()], daemon=True).start()
    assert read_vectors(pipe).words == WORDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("你好\n", "not word vectors"),
        ("2 99999999\n", "not word vectors"),
        ("a 1 2\nb 1\n", "line 2: expected a word and 2 numbers"),
        ("a 1 2\nb 1 2 3\n", "line 2: expected a word and 2 numbers"),
        ("a 1 2\nb 1  2\nc  1\n", "line 3"),
        ("2 2\na 1 2\nb 1,5 2\n", "line 3: '1,5' is not a number"),
        ("a 1 2\nb nan 2\n", "'b' holds NaN"),
        ("a 1 2\nb inf -inf\n", "'b' holds NaN"),
        ("a 1 2\nb 1e99 2\n", "'b' holds NaN"),
        ("999999999999 2\na 1 2\n", "ends after 1"),
        (binary()[:-5], "ends after 3"),
        (binary(matrix=MATRIX.astype(np.float64)), "data follows"),
        (gzip.compress(binary(), mtime=0)[:-12], "cut off"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_files_are_explained(read, content, message):
    with pytest.raises(SimtoolError, match=message):
        read(content)


def test_written_vectors_read_back(read):
    matrix = np.random.default_rng(0).standard_normal((2500, 7), np.float32)
    words = [f"词{number}%s" for number in range(2500)]
    write_vectors(stream := io.BytesIO(), Vectors(words, matrix))
    vectors = read(stream.getvalue())
    assert vectors.words == words
    np.testing.assert_allclose(vectors.matrix, matrix, rtol=1e-5)


def test_random_binary_is_never_taken_for_text(read):
    generator = np.random.default_rng(0)
    for _ in range(300):
        matrix = generator.standard_normal((4, 3), np.float32)
        assert (read(binary(matrix=matrix)).matrix == matrix).all()


def test_damaged_files_give_a_message_or_sound_vectors(read):
    chance = random.Random(0)
    for _ in range(400):
        content = bytearray(chance.choice([TEXT.encode(), ROWS.encode(), binary()]))
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(content))
            content[place : place + chance.randint(0, 3)] = [chance.choice(b" \t\n\r\0\x0b\x1c-.e_9\xff")]
        try:
            vectors = read(bytes(content))
        except SimtoolError as error:
            assert "v.vec" in str(error)
        else:
            assert len(vectors.words) == len(vectors.matrix) and np.isfinite(vectors.matrix).all()
