import json
import random
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

import simtool
from simtool.features.batching import scoring_batches, training_batches
from simtool.features.compact import CompactSettings
from simtool.training.calibration import calibrate
from simtool.training.plan import Plan
from simtool.training.train import train

PAIRS = [("怎么修改密码", "如何修改密码"), ("我想购买车票", "怎么取消订单"), ("手机在哪里更换", "如何更换电脑")]
SMALL = ["width=16", "vector=8", "epochs=2"]


def weights(folder):
    return next(folder.glob("*.safetensors")).read_bytes()


@pytest.fixture
def fit(workshop, tmp_path):
    """Train a small compact in this process, which spares a start of torch."""

    def run(rows=None, settings=(), **options):
        if rows is not None:
            (tmp_path / "rows.tsv").write_text(rows, "utf-8")
        files = [workshop.rows() if rows is None else tmp_path / "rows.tsv"]
        defaults = {"architecture": "compact", "out": tmp_path / "model", "device": "cpu", "threads": 1}
        return train(Plan(files, **defaults | {"assignments": [*SMALL, *settings]} | options))

    return run


def test_from_stdin_to_a_gate_with_default_names(cli, workshop, tmp_path):
    done = cli(
        "train", "--model", "compact", "--set", "width=32", stdin=workshop.rows().read_text("utf-8"), cwd=tmp_path
    )
    assert done.stdout == ""
    assert "accuracy" in done.stderr
    assert done.stderr.rstrip().endswith("simtool export-onnx model")
    cli("export-onnx", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "model.onnx"]
    cli("eval", "--model", "model.onnx", workshop.rows(seed=2), "--require", "f1>=0.8", cwd=tmp_path)
    card = json.loads(cli("info", "model.onnx", "--json", cwd=tmp_path).stdout)
    assert (card["architecture"], card["format_version"], card["settings"]["width"]) == ("compact", 1, 32)
    assert card["training"]["rows"] + card["dev"]["rows"] == 240
    assert "architecture: compact" in cli("info", "model", cwd=tmp_path).stdout
    assert "--force" in cli("export-onnx", cwd=tmp_path, status=2).stderr


def test_a_killed_run_resumes_to_the_same_model(cli, workshop, tmp_path):
    out = tmp_path / "model"
    shutil.copytree(workshop.model("compact", "zh-lo"), out)
    before = weights(out)
    command = ["train", *workshop.options("compact"), "--out", out, "--force"]
    with subprocess.Popen([sys.executable, "-m", "simtool", *map(str, command)], stderr=subprocess.PIPE) as run:
        assert any(line.startswith(b"epoch 1") for line in run.stderr)
        time.sleep(random.Random(0).uniform(0, 0.1))
        run.kill()
    assert weights(out) == before
    assert "resuming in epoch" in cli(*command, "--resume").stderr
    assert weights(out) == weights(workshop.model("compact"))
    assert len(list(out.iterdir())) == 3
    assert not (tmp_path / "model.resume").exists()


def test_two_processes_train_the_model_of_one(workshop, tmp_path):
    options = [*workshop.options("compact"), "--epochs", 1, "--set=rate=0.001", "--set=batch=7", "--device", "cpu"]
    launchers = {"one": [], "two": ["-m", "torch.distributed.run", "--nnodes=1", "--nproc-per-node=2", "--standalone"]}
    for name, launcher in launchers.items():
        command = [
            sys.executable,
            *launcher,
            *(["--local-addr=127.0.0.1"] if launcher else []),
            "-m",
            "simtool",
            "train",
        ]
        done = subprocess.run([*command, *map(str, options), "--out", tmp_path / name], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert done.stderr.count("wrote ") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["one", "two"]
    one, two = (simtool.load(tmp_path / name, device="cpu").score(PAIRS) for name in launchers)
    assert two == pytest.approx(one, abs=0.01)


def test_the_seed_decides_the_model(fit, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        fit(out=tmp_path / name, seed=seed)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_training_stops_early_and_keeps_the_best_epoch(fit, workshop, tmp_path):
    dev = tmp_path / "opposite.tsv"
    dev.write_text(workshop.rows(seed=1).read_text("utf-8").translate(str.maketrans("01", "10")), "utf-8")
    card = fit(settings=["epochs=50", "patience=2"], dev=dev)
    assert card.training["epochs"] == card.training["best_epoch"] + 2 < 50
    assert card.scale > 0


def test_a_model_is_replaced_only_by_force_and_other_files_never(fit, tmp_path):
    fit()
    (tmp_path / "model" / "notes.txt").write_text("mine")
    before = weights(tmp_path / "model")
    with pytest.raises(simtool.SimtoolError, match="--force"):
        fit(seed=1)
    assert fit(resume=True).training["seed"] == 0  # the run had finished
    with pytest.raises(simtool.SimtoolError, match="NaN"):
        fit(settings=["rate=1000000"], force=True)
    assert weights(tmp_path / "model") == before
    fit(seed=1, force=True)
    assert weights(tmp_path / "model") != before
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"
    with pytest.raises(simtool.SimtoolError, match="not a model folder"):
        fit(out=tmp_path, force=True)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("你好\t您好\t1\n再见\t拜拜\t1\n", {}, "augment --negatives"),
        ("你好\t您好\n再见\t拜拜\n", {}, "labels are missing.*augment --negatives"),
        ("", {}, "no rows"),
        ("你好\t再见\t0\n谢谢\t拜拜\t0\n", {}, "both classes"),
        ("你好\t您好\t1\n再见\t谢谢\t0\n早\tສະບາຍດີ\t0\n", {}, "line 3.*Lao"),
        ("你好\tສະບາຍດີ\t1\n再见\tຂອບໃຈ\t0\n", {"architecture": "sse", "assignments": []}, "Chinese–Lao pairs"),
        (None, {"architecture": "lstm"}, "choose one of compact, sse"),
        (None, {"architecture": None}, "--from"),
        (None, {"settings": ["widht=3"]}, "bigrams=0"),
        (None, {"settings": ["width=wide"]}, "whole number"),
        (None, {"settings": ["rate=nan"]}, "a number from"),
        (None, {"settings": ["unit=word"]}, "auto, char, subword"),
        (None, {"vectors": ["lo=x.vec"]}, "The roles: char"),
        (None, {"lexicon": "words.tsv"}, "takes none"),
        (None, {"architecture": None, "parent": "zh"}, "cannot change the sizes"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(fit, tmp_path, rows, options, message):
    with pytest.raises(simtool.SimtoolError, match=message):
        fit(rows, **options)
    assert not (tmp_path / "model").exists()


def test_dev_pairs_that_are_in_train_are_counted(fit, workshop, caplog):
    fit(dev=workshop.rows())
    assert "240 of the dev pairs are also in the training rows" in caplog.text


def test_vectors_report_their_coverage(fit, tmp_path, caplog):
    caplog.set_level("INFO", "simtool")
    (tmp_path / "zh.vec").write_text("3 2\n手 1 0\n機 0 1\n密 1 1\n", "utf-8")
    (tmp_path / "en.vec").write_text("1 2\nphone 1 0\n")
    fit(vectors=[str(tmp_path / "zh.vec")])
    assert "covers 3 of the" in caplog.text
    with pytest.raises(simtool.SimtoolError, match="covers 0 of the"):
        fit(vectors=[f"char={tmp_path / 'en.vec'}"], force=True)


def test_a_teacher_scores_made_pairs_and_a_student_learns_from_them_and_gold(cli, workshop, tmp_path):
    made = cli("pair", workshop.rows(), "--rows", 300).stdout
    assert len(set(made.splitlines())) == 300
    assert made == cli("pair", workshop.rows(), "--rows", 300).stdout
    soft = cli("score", "--model", workshop.export("compact"), stdin=made).stdout
    encoder, out = workshop.encoder(), tmp_path / "student"
    cli("train", "-", *workshop.options("compact"), "--epochs", 2, "--out", out, "--embeddings", encoder,
        "--teacher", encoder, "--spans", 1, stdin=soft)  # fmt: skip
    card = simtool.load(out).card
    assert card.training["rows"] == 540
    assert card.dev["auc"] > 0.9


def test_adapting_the_built_in_keeps_what_it_knows_and_learns_new_characters(cli, workshop, tmp_path):
    rows = workshop.rows().read_text("utf-8").replace("护照", "𠮷𡘙")
    cli("train", "--from", "zh", "--epochs", 1, "--out", tmp_path / "mine", stdin=rows)
    mine = simtool.load(tmp_path / "mine")
    assert mine.tokens("𠮷") == [("𠮷", True)] != simtool.load("zh").tokens("𠮷")
    same, different = mine.score([("快递什么时候到", "快递啥时候到"), ("今天天气好吗", "红烧肉的做法")])
    assert same > 0.5 > different


def test_folds_print_mean_and_spread_and_write_nothing(cli, workshop, tmp_path):
    done = cli(
        "train", workshop.rows(), "--model", "compact", "--folds", 3, "--epochs", 1, "--set=width=16", cwd=tmp_path
    )
    header, *folds, mean, spread = (line.split("\t") for line in done.stdout.splitlines())
    accuracies = [float(fold[header.index("accuracy")]) for fold in folds]
    assert len(accuracies) == 3
    assert float(mean[1]) == pytest.approx(np.mean(accuracies), abs=2e-4)
    assert float(spread[1]) == pytest.approx(np.std(accuracies, ddof=1), abs=2e-4)
    assert not list(tmp_path.iterdir())


def test_calibration_finds_the_true_scale_and_cut():
    rng = np.random.default_rng(0)
    logits = rng.normal(2, 3, 50_000)
    labels = (rng.random(len(logits)) < 1 / (1 + np.exp(-0.5 * (logits - 2)))).astype(float)
    scale, offset = calibrate(logits, labels)
    assert scale == pytest.approx(0.5, abs=0.03)
    assert -offset / scale == pytest.approx(2, abs=0.5)


def test_a_small_dev_set_moves_the_cut_of_an_adapted_model_less_than_a_new_one():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 3, (20, 100))
    labels = (rng.random(logits.shape) < 1 / (1 + np.exp(-logits))).astype(float)  # so the right offset is 0
    new, adapted = (
        np.mean([abs(calibrate(*dev, adapted=flag)[1]) for dev in zip(logits, labels, strict=True)])
        for flag in (False, True)
    )
    assert adapted < new / 2


def test_the_card_holds_no_folder_of_the_machine(workshop):
    assert str(workshop.folder) not in (workshop.model("bert") / "model.json").read_text()
    assert str(workshop.folder) not in next(workshop.model("bert").glob("features*")).read_text()


def test_matches_alone_train_with_fresh_non_matches(fit, workshop):
    rows = "".join(row[:-2] + "\n" for row in workshop.rows("zh-lo").read_text("utf-8").splitlines()[::2])
    card = fit(rows, ["negatives=2", "subwords=400"])
    assert (card.languages, card.training["matches"]) == ("zh-lo", card.training["rows"])
    assert card.dev["tn"] + card.dev["fp"] > 0


def test_a_dictionary_glosses_texts_in_both_directions(cli, tmp_path):
    (tmp_path / "words.tsv").write_text("我\tຂ້ອຍ\n喜欢\tມັກ\n咖啡\tກາເຟ\n", "utf-8")
    done = cli("pair", "--dictionary", tmp_path / "words.tsv", "--rows", 2, stdin="我喜欢咖啡\nມັກກາເຟ\n今天下雨\n")
    assert done.stdout == "我喜欢咖啡\tຂ້ອຍມັກກາເຟ\n喜欢咖啡\tມັກກາເຟ\n"


def test_settings_are_listed(cli):
    assert "width=128" in cli("train", "--model", "compact", "--set", "help").stdout.splitlines()


def test_settings_are_typed():
    changed = CompactSettings().changed(["weight-decay=1", "width=8"])
    assert (changed.weight_decay, changed.width) == (1.0, 8)


@pytest.mark.parametrize("seed", range(5))
def test_batches_hold_each_row_once_within_their_budget(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.geometric(0.05, (2, 500))
    for equal in (False, True):
        batches = list(scoring_batches(a, b, 256, equal=equal))
        assert sorted(np.concatenate(batches)) == list(range(500))
        assert all(len(rows) == 1 or len(rows) * (a[rows].max() + b[rows].max()) <= 256 for rows in batches)
    assert all(len(set(zip(a[rows], b[rows], strict=True))) == 1 for rows in batches)
    assert sorted(np.concatenate(training_batches(a * 9, b, 64, rng))) == list(range(500))
