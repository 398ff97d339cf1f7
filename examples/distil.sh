#!/usr/bin/env bash
# Distils BERT into a `compact` model for each of LCQMC, BQ and ATEC, and prints their test metrics.
# It needs the bert extra, and in practice a GPU. The teacher is that of builtin-zh.sh: give both the same WORK.
# Usage: examples/distil.sh DATA [WORK]
. "$(dirname "$0")/teacher.sh"

for entry in lcqmc:1000000 bq:600000 atec:600000; do
    name=${entry%:*} set=$DATA/zh/${entry%:*}
    keep "$name-judged.tsv" judged "${entry#*:}" "$set/train.tsv.gz" --seed 1
    fit "$name" --model compact "$name-judged.tsv" "$set/train.tsv.gz" --dev "$set/dev.tsv.gz" --embeddings "$BERT" \
        --epochs 5 --set batch=2048 --set rate=0.004 --set dropout=0.1 \
        --set width=160 --set rounds=2 --set units=6000 --set bigrams=20000
    simtool export-onnx "$name" --int8 --sample "$set/dev.tsv.gz" --out "$name.onnx" --force
    simtool eval --model "$name.onnx" "$set/test.tsv.gz"
done
