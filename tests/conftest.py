import os
import random
import subprocess
import sys

import pytest
from filelock import FileLock

os.environ |= {
    "ORT_DISABLE_TELEMETRY": "1",
    "OMP_NUM_THREADS": "1",
    "OMP_WAIT_POLICY": "PASSIVE",
    "HF_HUB_OFFLINE": "1",
}
os.environ.pop("SIMTOOL_MODEL", None)


def run_simtool(*args, stdin="", cwd=None, env=None, status=0):
    """Run the real command line, check its exit status, and return the process with its output as text."""
    done = subprocess.run(
        [sys.executable, "-m", "simtool", *map(str, args)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        timeout=900,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture(scope="session")
def cli():
    return run_simtool


THINGS = dict(
    zip(
        "手机 电脑 车票 房间 密码 账户 订单 发票 会员 套餐 保险 护照".split(),
        "ໂທລະສັບ ຄອມພິວເຕີ ປີ້ ຫ້ອງ ລະຫັດ ບັນຊີ ຄຳສັ່ງ ໃບບິນ ສະມາຊິກ ຊຸດ ປະກັນໄພ ໜັງສື".split(),
        strict=True,
    )
)
ACTIONS = dict(zip("购买 修改 取消 查看 出售 更换".split(), "ຊື້ ແກ້ໄຂ ຍົກເລີກ ເບິ່ງ ຂາຍ ປ່ຽນ".split(), strict=True))
FRAMES = ["怎么{}{}", "如何{}{}", "我想{}{}", "请问怎样{}我的{}", "{1}在哪里{0}"]
# Small sizes and quick learning. An architecture that is not listed is trained with its defaults.
TINY = {
    "compact": "width=32 vector=16 bigrams=100 subwords=400 epochs=8",
    "sse": "dim=16 hidden=8 dense=16 rate=0.01 schedule=one-cycle epochs=6 dropout=0",
    "esim": "dim=16 hidden=8 rate=0.01 epochs=4 dropout=0",
    "lattice": "dim=16 word_dim=8 hidden=8 rate=0.01 epochs=4 dropout=0",
    "crosslingual": "dim=16 hidden=8 filters=4 rate=0.02 epochs=12 patience=12 dropout=0 token_dropout=0",
    "bert": "rate=0.003 epochs=12 dropout=0",
}


def made_up_rows(languages="zh", seed=0, count=240):
    """Rows that match when they name the same action and the same thing."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        first = second = rng.choice(list(ACTIONS)), rng.choice(list(THINGS))
        while number % 2 and second[1] == first[1]:
            second = rng.choice(list(ACTIONS)), rng.choice(list(THINGS))
        one, other = rng.sample(FRAMES, 2)
        lao = f"ຂ້ອຍຢາກ{ACTIONS[second[0]]}{THINGS[second[1]]}"
        rows.append(f"{one.format(*first)}\t{other.format(*second) if languages == 'zh' else lao}\t{1 - number % 2}\n")
    return "".join(rows)


class Workshop:
    """Tiny real models, each made once through the command line and shared by all test processes."""

    def __init__(self, folder):
        self.folder = folder

    def _once(self, name, make):
        path = self.folder / name
        with FileLock(f"{path}.lock"):
            if not path.exists():
                make(path)
        return path

    def rows(self, languages="zh", seed=0):
        return self._once(
            f"{languages}-{seed}.tsv", lambda path: path.write_text(made_up_rows(languages, seed), "utf-8")
        )

    def encoder(self):
        def make(path):
            import torch
            from transformers import BertConfig, BertModel, BertTokenizer

            characters = sorted(set(made_up_rows()) - set("\t\n") | set("abc?") | set(map(chr, range(0x4E00, 0x4E80))))
            vocabulary = {
                token: n for n, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters])
            }
            BertTokenizer(vocab=vocabulary).save_pretrained(path)
            torch.manual_seed(0)
            sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
            BertModel(BertConfig(vocab_size=len(vocabulary), initializer_range=0.2, **sizes)).save_pretrained(path)

        return self._once("encoder", make)

    def options(self, architecture, languages="zh"):
        settings = TINY.get(architecture, "").split() + (
            [f"encoder={self.encoder()}"] if architecture == "bert" else []
        )
        files = [self.rows(languages), "--dev", self.rows(languages, 1)]
        return [*files, "--model", architecture, "--threads", 1, *(f"--set={setting}" for setting in settings)]

    def model(self, architecture, languages="zh"):
        options = self.options(architecture, languages)
        return self._once(f"{architecture}-{languages}", lambda path: run_simtool("train", *options, "--out", path))

    def export(self, architecture, languages="zh", int8=False):
        command = ["export-onnx", self.model(architecture, languages), "--threads", 1, *(["--int8"] if int8 else [])]
        name = f"{architecture}-{languages}{'-int8' if int8 else ''}.onnx"
        return self._once(name, lambda path: run_simtool(*command, "--out", path))


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "workshop"
    folder.mkdir(exist_ok=True)
    return Workshop(folder)
