import numpy as np
import pytest

from simtool.formats.vectors import Vectors, read_vectors, save_vectors
from simtool.words import mapping

SIZE, DIM = 300, 24


def unit(matrix):
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def pairs(numbers):
    return "".join(f"s{number}\tt{number}\n" for number in numbers)


@pytest.fixture
def align(cli, tmp_path):
    """Runs align on a space and a turned, shifted, noisy, reordered copy. Word sN translates as tN; 20 are numerals."""
    random = np.random.default_rng(0)
    base, order = random.standard_normal((SIZE, DIM)), random.permutation(SIZE)
    turned = base @ np.linalg.qr(random.standard_normal((DIM, DIM)))[0] + 0.1 * random.standard_normal(base.shape)
    source, target = ([str(n) if n >= SIZE - 20 else f"{side}{n}" for n in range(SIZE)] for side in "st")
    save_vectors(tmp_path / "source.vec", Vectors(source, turned - 0.3))
    save_vectors(tmp_path / "target.vec", Vectors([target[n] for n in order], 5 * (base[order] + 0.5)))
    save_vectors(
        tmp_path / "unrelated.vec", Vectors([f"t{n}" for n in range(SIZE)], random.standard_normal(base.shape))
    )
    save_vectors(tmp_path / "narrow.vec", Vectors(target, base[:, :5]))

    def run(dictionary=None, test=None, target="target.vec", status=0):
        flags = []
        for name, content in {"dictionary": dictionary, "test": test}.items():
            if content is not None:
                (tmp_path / name).write_bytes(content.encode())
                flags += [f"--{name}", name]
        return cli("align", "source.vec", target, *flags, cwd=tmp_path, status=status)

    return run


def test_fewer_seeds_than_dimensions_put_words_on_their_translations(align, tmp_path):
    done = align(pairs(range(15)).upper() + "absent\tt1\n", pairs(range(10, 115)) + "s20\tt200\n")
    assert "15 of the 16 dictionary pairs" in done.stderr and "Left out 5 test pairs" in done.stderr
    assert "P@1 100.0% on 100 held-out words" in done.stderr and "Warning" not in done.stderr
    (tmp_path / "out.vec").write_text(done.stdout)
    aligned, target = read_vectors(tmp_path / "out.vec"), read_vectors(tmp_path / "target.vec")
    assert aligned.words == read_vectors(tmp_path / "source.vec").words
    translations = target.matrix[[target.words.index(word.replace("s", "t")) for word in aligned.words]]
    assert (unit(aligned.matrix) * unit(translations)).sum(axis=1).min() > 0.95  # against the target file as it is
    assert np.linalg.norm(aligned.matrix) == pytest.approx(np.linalg.norm(translations), rel=0.05)


def test_numerals_stand_in_for_a_dictionary(align):
    stderr = align(test=pairs(range(50)) + "299\t299\n").stderr
    assert "starting from 20 numerals" in stderr and "P@1 100.0% on 51" in stderr


def test_with_no_test_a_fifth_is_held_out_but_the_result_uses_all(align):
    done = align(pairs(range(100)))
    assert "P@1 100.0% on 20 held-out words" in done.stderr
    assert done.stdout == align(pairs(range(100)), pairs([200])).stdout


@pytest.mark.parametrize(("count", "warning"), [(1, "unchecked"), (5, "has failed"), (200, "has failed")])
def test_a_failed_alignment_is_not_passed_off_as_good(align, count, warning):
    stderr = align(pairs(range(count)), target="unrelated.vec").stderr
    assert f"{count} of the {count} dictionary pairs" in stderr and warning in stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dictionary": "甲\t乙\n"}, "0 of the 1 dictionary pairs"),
        ({"dictionary": ""}, "0 of the 0 dictionary pairs"),
        ({"dictionary": "t1\ts1\nt2\ts2\n"}, "other way round"),
        ({"dictionary": pairs([1, 2]), "test": pairs([1])}, "same source words"),
        ({"target": "unrelated.vec"}, "Give a --dictionary"),
        ({"target": "narrow.vec"}, "same --dim"),
    ],
)
def test_refusals(align, arguments, message):
    done = align(**arguments, status=2)
    assert message in done.stderr and done.stdout == ""


def test_csls_in_blocks_equals_its_definition(monkeypatch):
    monkeypatch.setattr(mapping, "_BLOCK_CELLS", 500)
    source, target = (unit(np.random.default_rng(size).standard_normal((size, 8), np.float32) + 1) for size in (90, 70))
    cosines = source @ target.T
    csls = (
        2 * cosines
        - np.sort(cosines, axis=1)[:, -10:].mean(axis=1)[:, None]
        - np.sort(cosines, axis=0)[-10:].mean(axis=0)
    )
    best = mapping.nearest(source, target, mapping.crowding(target, source))
    assert (best == csls.argmax(axis=1)).all() and (best != cosines.argmax(axis=1)).any()
