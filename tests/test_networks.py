"""The papers' networks: their equations, their inputs and their settings."""

import numpy as np
import pytest
import torch

from benchmarks.lattice import batched, sense_rows, transcription
from simtool.architectures import features_class, network_class
from simtool.errors import SimtoolError
from simtool.features.base import Material
from simtool.machine import Device
from simtool.networks.layers import Recurrent
from simtool.scoring.onnx_backend import open_session
from simtool.scoring.torch_backend import tensors
from simtool.training.graph import trace

CHINESE = ["南京市长江大桥", "苹果的水分", "你我他", "桥", "苹果苹果市长说南京市长江大桥很长", "大桥"]
BOTH = ["我吃苹果", "ຂ້ອຍກິນໝາກໂປມ", "今天 wifi 很慢", "ມື້ນີ້ wifi ຊ້າຫຼາຍ", "水", "ນ້ຳ"]
LEXICON = """word\tcount\tsenses
南京\t3\t
南京市\t2\tplace
市长\t2\thuman official
长江\t2\twaters | tool | place
大桥\t2\t
长江大桥\t1\tfacilities | route
南京市长江大桥\t1\t
苹果\t4\tfruit | computer brand
水分\t1\twater | boast
"""


@pytest.fixture
def build(tmp_path):
    lexicon = tmp_path / "lexicon.tsv"
    lexicon.write_text(LEXICON, encoding="utf-8")

    def build(architecture, settings="", texts=None, **given):
        kind = features_class(architecture)
        chosen = kind.SETTINGS().changed(["dim=6", "hidden=5", "min_count=1", *settings.split()])
        texts = texts or (BOTH if architecture == "crosslingual" else CHINESE)
        features = kind(chosen, kind.learn(chosen, Material(texts, lexicon=lexicon, **given)))
        torch.manual_seed(0)
        return network_class(architecture)(features), features, features.encode(texts)

    return build


def logits(network, features, encoded, a, b):
    return network(**tensors(features.collate(encoded, np.array(a), np.array(b)), torch.device("cpu")))


@pytest.mark.parametrize("rows", [[0, 1, 2, 3, 4, 5], [2, 3], [5, 0]], ids=["mixed", "no words", "overlapping"])
def test_the_batched_lattice_is_the_papers_equations(build, rows):
    network, features, encoded = build("lattice")
    network.double().eval()
    weights = [*network.encoder.parameters(), network.characters.weight, network.senses.weight]
    states = batched(network, features, encoded, np.array(rows[::2]), np.array(rows[1::2])).flatten(0, 1)
    ours = torch.cat([found[: len(CHINESE[row])] for found, row in zip(states, rows, strict=True)])
    plain = torch.cat([transcription(network, features, sense_rows(features), CHINESE[row]) for row in rows])
    torch.testing.assert_close(ours, plain)
    direction = torch.randn_like(plain)
    gradients = (torch.autograd.grad(found, weights, direction, materialize_grads=True) for found in (ours, plain))
    torch.testing.assert_close(*gradients)


def test_a_word_has_a_row_for_each_sense_under_the_name_that_sat_gives_it(build):
    names = list(build("lattice")[1].tables()["word"])
    assert names[:6] == ["南京", "南京市#1", "市长#1", "长江#1", "长江#2", "长江#3"]
    assert list(build("lattice", "senses=off longest_word=2")[1].tables()["word"])[:3] == ["南京", "市长", "长江"]


def test_padding_does_not_reach_a_bilstm():
    torch.manual_seed(0)
    layer, x = Recurrent(3, 4), torch.randn(1, 6, 3)
    padded = layer(x, torch.tensor([1.0, 1, 0, 0, 0, 0]).view(1, 6, 1))
    torch.testing.assert_close(padded[:, :2], layer(x[:, :2], torch.ones(1, 2, 1)))
    assert not padded[:, 2:].any()


def test_sse_measures_the_cosine_of_token_counts_and_the_edit_distance(build):
    _, features, encoded = build("sse", "unit=char", ["天天好", "天好", "人"])
    likeness = features.collate(encoded, np.array([0, 0]), np.array([1, 2]))["likeness"]
    np.testing.assert_allclose(likeness, [[3 / 10**0.5, 1 / 3], [0, 1]], rtol=1e-6)


ABLATIONS = [
    ("sse", "encoder=cnn features=off"),
    ("sse", "encoder=lstm unit=char"),
    ("sse", "encoder=bilstm"),
    ("esim", "unit=word pooling=mean fusion=attended exact=off"),
    ("lattice", "lattice=off attention=off pooling=max"),
    ("lattice", "senses=off"),
    ("crosslingual", "morphology=none pos=off pos_weights=off cnn=off attention=off lexical=off"),
    ("crosslingual", "morphology=cnn zh_kernels=9 lo_kernels=4,7 lexical=off"),
    ("crosslingual", "morphology=bilstm vectors=frozen"),
]


@pytest.mark.parametrize(("architecture", "settings"), ABLATIONS)
def test_an_ablation_trains_and_exports(build, architecture, settings):
    network, features, encoded = build(architecture, settings)
    logits(network, features, encoded, [0, 2, 4], [1, 3, 5]).sum().backward()
    assert all(weight.grad is not None for weight in network.parameters() if weight.requires_grad)
    network.eval()
    graph = trace(network, features, features.collate(encoded, np.array([0, 2, 4]), np.array([1, 3, 5])))
    session = open_session(graph.SerializeToString(), Device.cpu)
    for a, b in [([4], [5]), ([2], [3]), ([0, 2] * 9, [3, 1] * 9)]:
        arrays = features.collate(encoded, np.array(a), np.array(b))
        found = session.run(None, {given.name: arrays[given.name] for given in session.get_inputs()})[0]
        np.testing.assert_allclose(found, logits(network, features, encoded, a, b).detach(), atol=1e-5)


@pytest.mark.parametrize("architecture", ["esim", "lattice"])
def test_contrastive_training_sees_vectors_that_ignore_the_other_text(build, architecture):
    def with_vectors(settings, b):
        network, features, encoded = build(architecture, settings)
        inputs = tensors(features.collate(encoded, np.array([0, 0]), np.array(b)), torch.device("cpu"))
        found, vectors = network.eval().with_vectors(**inputs)
        torch.testing.assert_close(found, network(**inputs))
        return vectors

    assert not with_vectors("", [1, 3])
    u, v = with_vectors("contrastive=on", [0, 3])
    torch.testing.assert_close(u, v[[0, 0]])
    torch.testing.assert_close(v.norm(dim=1), torch.ones(2))
    assert not torch.allclose(v[0], v[1])


@pytest.mark.parametrize("architecture", ["sse", "esim", "lattice", "crosslingual"])
def test_stop_words_go_unless_they_are_the_whole_text(build, architecture):
    features = build(architecture, stop_words=["的", "不"])[1]
    assert ["".join(token for token, _ in features.tokens(text)) for text in ("我的水", "的", "不去")] == [
        "我水",
        "的",
        "不去",
    ]


@pytest.mark.parametrize("architecture", ["sse", "esim", "lattice", "crosslingual"])
def test_adapting_keeps_the_rows_and_the_users_words(build, architecture):
    old = build(architecture, words=["吃苹"], stop_words=["的"])[1]
    new = build(architecture, texts=["新来的猫", "ແມວ"], previous=old.state)[1]
    assert (new.state["words"], new.state["stop_words"]) == (["吃苹"], ["的"])
    assert all(rows.items() <= new.tables()[role].items() for role, rows in old.tables().items())
    assert (old.tokens("猫"), new.tokens("猫")) == ([("猫", False)], [("猫", True)])


def test_crosslingual_knows_the_vector_files_words_and_finds_them_in_unknown_ones(build, tmp_path):
    path = tmp_path / "both.vec"
    path.write_text("2 2\n大学 1 0\nແມວ 0 1\n", encoding="utf-8")
    features = build("crosslingual", vectors={"zh": path, "lo": path})[1]
    assert features.tokens("大学生") == [("大学", True), ("生", False)]
    assert ("ແມວ" in features.tables()["lo"], "ແມວ" in features.tables()["zh"]) == (True, False)


def test_crosslingual_reads_every_unit_of_a_long_word(build):
    _, features, encoded = build("crosslingual", texts=["水" + "a" * 60 + "b", "ນ້ຳ"])
    pieces = features.collate(encoded, np.array([0]), np.array([1]))["zh_pieces"]
    assert pieces[:, 0].tolist() == [0, 1, 1, 1]
    assert (pieces[:, 1:] > 0).sum(1).tolist() == [4, 25, 25, 11]


@pytest.mark.parametrize("kernels", ["", "0", "4;5", "99"])
def test_bad_kernel_widths_are_refused(build, kernels):
    with pytest.raises(SimtoolError, match="such as 4,5,6"):
        build("crosslingual", f"lo_kernels={kernels}")
