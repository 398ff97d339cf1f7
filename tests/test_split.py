import json
import random

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from simtool.training.split import assign_parts, components


@pytest.mark.parametrize("seed", range(5))
def test_components_agree_with_scipy(seed):
    generator = np.random.default_rng(seed)
    first, second = generator.integers(500, size=(2, 600))
    matches = generator.random(600) < 0.6
    graph = coo_array((np.ones(matches.sum()), (first[matches], second[matches])), shape=(500, 500))
    theirs = connected_components(graph, directed=False)[1]
    lowest = np.unique(theirs, return_index=True)[1]
    assert components(first, second, matches, 500).tolist() == lowest[theirs].tolist()


def test_a_long_shuffled_chain_is_one_component():
    order = np.random.default_rng(0).permutation(200_000)
    assert not components(order[:-1], order[1:], np.ones(199_999), 200_000).any()


def clustered(size):
    rng = random.Random(0)
    rows = []
    for _ in range(size):
        topic, label = rng.randrange(size // 3), rng.random() < 0.3
        other = topic if label else rng.randrange(size // 3)
        rows.append((f"问{topic}之{rng.randrange(3)}", f"问{other}之{rng.randrange(3)}", int(label)))
    return rows


@pytest.mark.parametrize("shares", [[0.9, 0.1], [8, 1, 1], [1] * 5])
def test_parts_get_their_share_of_each_class_and_do_not_leak(shares):
    first, second, labels = zip(*clustered(6000), strict=True)
    parts = assign_parts(first, second, labels, shares, seed=0)
    for label in (0, 1):
        counts = np.bincount(parts[np.array(labels) == label])
        assert counts / counts.sum() == pytest.approx(np.array(shares) / sum(shares), abs=0.02)
    home = {}
    for a, b, label, part in zip(first, second, labels, parts, strict=True):
        assert all(home.setdefault(text, part) == part for text in ((a, b) if label else (a,)))
    assert (parts != assign_parts(first, second, labels, shares, seed=1)).any()


def test_a_giant_component_goes_to_training():
    first = ["hub"] * 800 + [f"a{i}" for i in range(200)]
    parts = assign_parts(first, [f"b{i}" for i in range(1000)], [1, 0] * 500, [0.9, 0.1], seed=0)
    assert not parts[:800].any()
    assert parts.sum() == pytest.approx(100, abs=5)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.8, 0.1, 0.1], [1, 1, 1]])
def test_tiny_inputs_get_both_classes_in_each_part(seed, shares):
    labels = [1, 1, 1, 0, 0, 0, 0]
    parts = assign_parts("abcdefg", "ABCDEFG", labels, shares, seed=seed)
    assert len(set(zip(parts, labels, strict=True))) == 2 * len(shares)


def test_the_command_loses_no_row_and_keeps_order_and_header(cli, tmp_path):
    rows = [f'{i},"{a}",{b},{label}' for i, (a, b, label) in enumerate(clustered(300))]
    header = "id,text_a,text_b,label"
    done = cli("split", "--dev", "dev", "--test", "test", stdin="\n".join([header, *rows]), cwd=tmp_path)
    parts = [text.splitlines() for text in (done.stdout, *((tmp_path / n).read_text("utf-8") for n in ("dev", "test")))]
    assert sorted(row for part in parts for row in part[1:]) == sorted(rows)
    assert all(part == [header, *(row for row in rows if row in part)] for part in parts)
    assert [len(part) - 1 for part in parts] == pytest.approx([240, 30, 30], abs=8)
    assert not done.stderr


def test_groups_and_folded_texts_stay_together(cli, tmp_path):
    rows = [{"zh": f"{'學学'[i % 2]}{i // 2}", "lo": f"ນ{i}", "doc": (i + 1) // 2 + i // 10} for i in range(100)]
    stdin = "".join(json.dumps(row) + "\n" for row in rows)
    done = cli("split", "--dev", "dev", "--group", "doc", "--dev-share", 0.3, stdin=stdin, cwd=tmp_path)
    training = [int(json.loads(line)["lo"][1:]) for line in done.stdout.splitlines()]
    assert len(training) == 70 and len({i // 10 for i in training}) == 7  # each ten rows form a chain


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--dev", "old"], "cannot be split"),
        (["--dev", "pairs"], "already an input"),
        (["--dev", "old", "--test", "./old"], "already an input or an output"),
        (["--dev", "old", "--dev-share", 1], "share"),
    ],
)
def test_refusals_damage_nothing(cli, tmp_path, args, message):
    files = {"pairs": "a\tb\t1\nb\tc\t1\n", "old": "kept"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert message in cli("split", "pairs", *args, cwd=tmp_path, status=2).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
