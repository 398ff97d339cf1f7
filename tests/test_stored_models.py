"""Models of every released format still open, and broken ones get one clear message."""

import json
import shutil
from pathlib import Path

import onnx
import pytest

import simtool
from simtool.architectures import ARCHITECTURES

STORED = Path(__file__).parent / "stored" / "format-1"
ROW = "怎么修改密码\t如何修改密码\n"


@pytest.mark.parametrize("suffix", ["", ".onnx"])
@pytest.mark.parametrize("name", [*ARCHITECTURES, "compact-lao"])
def test_format_1_gives_the_scores_it_gave(name, suffix):
    rows = [line.split("\t") for line in (STORED / f"{name}.tsv").read_text("utf-8").splitlines()]
    scores = simtool.load(STORED / (name + suffix), device="cpu").score([row[:2] for row in rows])
    assert scores == pytest.approx([float(row[2]) for row in rows], abs=0.00021)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def change_card(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def change_export(path, metadata):
    model = onnx.load(path)
    old = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, metadata(old))
    onnx.save(model, path)


def newer(old):
    return old | {"simtool": json.dumps(json.loads(old["simtool"]) | {"format_version": 2, "new": 1})}


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("compact.onnx", lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        ("compact.onnx", lambda path: path.write_bytes(b""), "damaged"),
        ("compact.onnx", flip_a_byte, "damaged"),
        ("compact.onnx", lambda path: change_export(path, lambda old: {}), "not a simtool model"),
        ("compact.onnx", lambda path: change_export(path, newer), "format version 2.*Upgrade"),
        ("compact", lambda path: flip_a_byte(next(path.glob("weights*"))), "checksum"),
        ("compact", lambda path: next(path.glob("features*")).unlink(), "damaged"),
        ("compact", lambda path: (path / "model.json").unlink(), "not a model folder"),
        ("compact", lambda path: (path / "model.json").write_text("[]"), "damaged"),
        ("compact", lambda path: change_card(path / "model.json", format_version=2), "format version 2.*Upgrade"),
        ("compact", lambda path: change_card(path / "model.json", normalizer_version=2), "Upgrade"),
        ("compact", lambda path: change_card(path / "model.json", scale="big"), "damaged"),
        ("compact", lambda path: change_card(path / "model.json", architecture="os.path"), "unknown architecture"),
        ("compact", lambda path: change_card(path / "model.json", files={"features": "../x"}), "foreign file"),
    ],
)
def test_a_broken_model_is_named(tmp_path, name, damage, message):
    (shutil.copy if name.endswith(".onnx") else shutil.copytree)(STORED / name, tmp_path / name)
    damage(tmp_path / name)
    with pytest.raises(simtool.SimtoolError, match=message):
        simtool.load(tmp_path / name)


def test_an_export_holds_no_path_of_its_machine(workshop):
    content = workshop.export("compact").read_bytes()
    assert str(workshop.folder).encode() not in content
    assert b"site-packages" not in content


def test_a_bare_name_is_a_built_in_and_a_path_is_a_path(cli, tmp_path):
    shutil.copy(STORED / "sse.onnx", tmp_path / "zh")
    architectures = [
        json.loads(cli("info", name, "--json", cwd=tmp_path).stdout)["architecture"] for name in ("zh", "./zh")
    ]
    assert architectures == ["compact", "sse"]
    assert "architecture: sse" in cli("info", cwd=tmp_path, env={"SIMTOOL_MODEL": "./zh"}).stdout
    assert "no model at 'nowhere'" in cli("score", "--model", "nowhere", stdin=ROW, status=2).stderr
