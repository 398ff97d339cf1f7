"""`train`: from labelled pairs to a calibrated model folder, or to cross-validated figures."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from simtool.architectures import network_class
from simtool.errors import SimtoolError
from simtool.features.base import Material
from simtool.formats.labels import LabelledPairs, read_labelled
from simtool.formats.model import CARD_FILE, Card, check_folder, read_card, write_folder
from simtool.formats.streams import name_of, read_lines
from simtool.formats.wordlists import read_words
from simtool.metrics import measure
from simtool.networks.base import Network, VectorNetwork
from simtool.scoring.rules import languages_of
from simtool.scoring.scorer import Scorer
from simtool.scoring.torch_backend import TorchBackend, choose_device
from simtool.terminal import log
from simtool.text.fold import FOLD_VERSION, fold_all
from simtool.text.segment import SEGMENTER_VERSION
from simtool.training.calibration import calibrate
from simtool.training.checkpoint import Checkpoint, snapshot
from simtool.training.examples import Examples
from simtool.training.loop import Loop
from simtool.training.negatives import NegativeSampler
from simtool.training.plan import Design, Plan, design
from simtool.training.start import Parent, load_embeddings, load_vectors, read_parent
from simtool.training.teaching import prepare_lessons
from simtool.training.team import Team, join_team

Metrics = dict[str, Any]
_LANGUAGE_SAMPLE = 100  # rows


def _public(name: str) -> str:
    """A name for the card, which travels with the model: a path loses its folders."""
    return Path(name).name if Path(name).exists() else name


def _evaluate(scorer: Scorer, examples: Examples) -> Metrics:
    first, second = ([examples.texts[number] for number in side.tolist()] for side in (examples.a, examples.b))
    return measure(examples.matches, scorer.judge(first, second)[0])


@dataclass(frozen=True)
class _Job:
    plan: Plan
    design: Design
    parent: Parent | None
    team: Team
    languages: str
    raw_texts: list[str]

    def check_classes(self, train: Examples, dev: Examples) -> None:
        if not train.matches.any():
            raise SimtoolError("no training row is a match: a model needs both classes. Check the label column.")
        if train.matches.all() and not self.design.settings.negatives:
            raise SimtoolError(_ONLY_MATCHES.format(architecture=self.design.architecture))
        if dev.matches.all() or not dev.matches.any():
            fix = "Add the other, or run it through `simtool augment --negatives 1`" if self.plan.dev else "Give --dev"
            raise SimtoolError(f"the dev set's {len(dev):,} rows are of one class, so it cannot judge a model. {fix}.")

    def judgeable(self, held_out: Examples) -> Examples:
        """Where training draws its own non-matches, held-out matches get theirs too."""
        negatives = self.design.settings.negatives
        if negatives and len(held_out) and held_out.matches.all():
            sampler = NegativeSampler(held_out.texts, held_out.a, held_out.b, held_out.matches)
            return held_out.with_negatives(*sampler.draw(negatives, np.random.default_rng(self.plan.seed)))
        return held_out

    def fingerprint(self, train: Examples, dev: Examples) -> str:
        plan = self.plan
        files = [plan.lexicon, plan.words, plan.stop_words, *self.design.vectors.values(), *plan.texts]
        sizes = [path and path.is_file() and path.stat().st_size for path in files]
        options = (
            self.design.architecture,
            self.design.settings,
            plan.parent,
            plan.embeddings,
            plan.teacher,
            plan.spans,
        )
        return hashlib.sha256(repr((options, plan.seed, sizes, train.checksum(), dev.checksum())).encode()).hexdigest()[
            :16
        ]

    def build(self, train: Examples) -> tuple[Scorer, Network]:
        plan, kind, settings = self.plan, self.design.kind, self.design.settings
        words, stop_words = (fold_all(read_words(path)) if path else [] for path in (plan.words, plan.stop_words))
        texts = train.texts + [text for text in dict.fromkeys(fold_all(self.raw_texts)) if text]
        previous = self.parent.state if self.parent else None
        material = Material(texts, words, stop_words, plan.lexicon, self.design.vectors, previous)
        features = kind(settings, kind.learn(settings, material))
        torch.manual_seed(plan.seed)
        network = network_class(self.design.architecture)(features)
        if self.parent:
            self.parent.pass_on(network)
        else:
            network.start()
        if plan.embeddings:
            load_embeddings(network, features, plan.embeddings, self.team.device)
        load_vectors(network, features, self.design.vectors)
        stored = {key: _public(value) if key == "encoder" else value for key, value in asdict(settings).items()}
        card = Card(self.design.architecture, self.languages, stored, FOLD_VERSION, SEGMENTER_VERSION)
        backend = TorchBackend(network.to(self.team.device), self.team.device)
        return Scorer(str(plan.out), card, features, backend), network

    def fit(self, train: Examples, dev: Examples, checkpoint: Checkpoint | None = None) -> tuple[Scorer, Network]:
        plan = self.plan
        self.check_classes(train, dev)
        if shared := dev.shared_with(train):
            log.warning("%s of the dev pairs are also in the training rows, which flatters the dev metrics", shared)
        log.info(
            "training %s on %s: %s rows (%.0f%% matches), %s dev rows",
            *(
                self.design.architecture,
                self.team.device,
                f"{len(train):,}",
                100 * train.matches.mean(),
                f"{len(dev):,}",
            ),
        )
        scorer, network = self.build(train)
        lessons = None
        if plan.teacher and isinstance(network, VectorNetwork):
            texts, width = self.raw_texts or train.texts, network.vector_width
            lessons = prepare_lessons(
                plan.teacher, texts, plan.spans, scorer.features, width, self.team.device, plan.seed
            )
        adapted = self.parent is not None  # its epochs differ by less than a small dev set can tell
        slack = 1 / min(dev.matches.sum(), (~dev.matches).sum()) if adapted else 0.0
        loop = Loop(network, scorer, train, dev, lessons, self.team, plan.seed, checkpoint, slack)
        position = loop.run(resume=plan.resume and checkpoint is not None and checkpoint.path.exists())
        scale, offset = calibrate(loop.dev_logits(), dev.labels, adapted=adapted)
        training = {
            "files": [_public(name_of(path)) for path in plan.files],
            "rows": len(train),
            "matches": int(train.matches.sum()),
            "seed": plan.seed,
            "epochs": position.epoch,
            "best_epoch": position.best_epoch,
            "from": plan.parent and _public(plan.parent),
            "embeddings": list(map(_public, plan.embeddings)) or None,
            "teacher": plan.teacher and _public(plan.teacher),
            "fingerprint": checkpoint and checkpoint.fingerprint,
        }
        training = {key: value for key, value in training.items() if value is not None}
        scorer.card = replace(scorer.card, scale=scale, offset=offset, training=training)
        scorer.card = replace(scorer.card, dev=_evaluate(scorer, dev))
        return scorer, network


_ONLY_MATCHES = (
    "every training row is a match: a model needs both classes. Add non-matches: "
    "simtool augment --negatives 3 FILE | simtool train --model {architecture}"
)


def _languages(rows: LabelledPairs, resolved: Design, parent: Parent | None) -> str:
    sample = slice(0, None, 1 + len(rows.first) // _LANGUAGE_SAMPLE)
    languages = Counter(map(languages_of, rows.first[sample], rows.second[sample])).most_common(1)[0][0]
    if languages not in ((parent.card.languages,) if parent else resolved.kind.LANGUAGES):
        names = {"zh": "Chinese pairs", "zh-lo": "Chinese–Lao pairs"}
        fix = f"--from {languages}" if parent else "--model compact"
        model = parent.name if parent else resolved.architecture
        raise SimtoolError(f"these are {names[languages]}, which {model} does not read. Use {fix}.")
    return languages


@contextmanager
def _job(plan: Plan) -> Iterator[tuple[_Job, Examples]]:
    parent = read_parent(plan.parent) if plan.parent else None
    resolved = design(plan, parent.card if parent else None)
    with join_team(choose_device(plan.device, plan.threads)) as team:
        if team.size > 1 and any(str(path) == "-" for path in plan.files):
            raise SimtoolError("under torchrun each process reads the rows itself. Name a file instead of stdin.")
        fresh_negatives = resolved.settings.negatives > 0
        rows = read_labelled(plan.files, plan.reading, unlabelled_are_matches=fresh_negatives, column=plan.group)
        if not len(rows):
            raise SimtoolError("there are no rows to train on. Give a file of labelled pairs.")
        languages = _languages(rows, resolved, parent)
        examples = Examples.of(rows, languages)
        del rows
        raw_texts = [line for path in plan.texts for line in read_lines(path) if line.strip()]
        job = _Job(plan, resolved, parent, team, languages, raw_texts)
        if not examples.matches.any() or (examples.matches.all() and not fresh_negatives):
            job.check_classes(examples, examples)
        yield job, examples


def _dev(job: _Job, examples: Examples) -> tuple[Examples, Examples]:
    plan, negatives = job.plan, job.design.settings.negatives
    if plan.dev is None:
        examples, dev = examples.hold_out(plan.seed)
    else:
        dev = Examples.of(read_labelled([plan.dev], plan.reading, unlabelled_are_matches=negatives > 0), job.languages)
    return examples, job.judgeable(dev)


def train(plan: Plan) -> Card | None:
    """Write the model and return its card. Under torchrun, the other processes return None."""
    resumed_late = plan.resume and (plan.out / CARD_FILE).exists()
    check_folder(plan.out, force=plan.force or resumed_late)
    with _job(plan) as (job, examples):
        examples, dev = _dev(job, examples)
        checkpoint = Checkpoint(Checkpoint.beside(plan.out), job.fingerprint(examples, dev))
        job.team.check_same(checkpoint.fingerprint)
        if resumed_late and read_card(plan.out).training.get("fingerprint") == checkpoint.fingerprint:
            log.info("this run had already finished")
            card = read_card(plan.out)
        else:
            check_folder(plan.out, force=plan.force)
            if checkpoint.path.exists() != plan.resume:
                log.warning("starting afresh: %s", "nothing to resume" if plan.resume else "--resume was not given")
            scorer, network = job.fit(examples, dev, checkpoint)
            card = scorer.card
            if job.team.leads:
                write_folder(plan.out, card, scorer.features.state, safetensors.torch.save(snapshot(network)))
        if not job.team.leads:
            return None
        checkpoint.path.unlink(missing_ok=True)
        return card


def cross_validate(plan: Plan, folds: int) -> list[Metrics]:
    """The metrics of each fold, from a model that neither trained nor was calibrated on it. Nothing is written."""
    if plan.resume:
        raise SimtoolError("--folds writes nothing, so there is nothing to resume. Leave out --resume.")
    with _job(plan) as (job, examples):
        parts = examples.parts([1 / folds] * folds, plan.seed)
        if len(set(parts.tolist())) < folds:
            raise SimtoolError(f"these rows do not divide into {folds} folds that share no text. Ask for fewer.")
        results = []
        for fold in range(folds):
            log.info("fold %d of %d", fold + 1, folds)
            scorer, _ = job.fit(*_dev(job, examples.take(parts != fold)))
            results.append(_evaluate(scorer, job.judgeable(examples.take(parts == fold))))
        return results if job.team.leads else []
