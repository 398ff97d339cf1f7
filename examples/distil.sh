#!/usr/bin/env bash
# Distils BERT into `compact` on one set, and prints the test metrics of both. In practice it needs a GPU.
# Usage: SET=lcqmc|bq|atec examples/distil.sh DATA [WORK]
. "$(dirname "$0")/distilling.sh"

SET=${SET:-lcqmc}
mkdir -p "$SET"
cd "$SET"
train=$DATA/zh/$SET/train.tsv.gz dev=$DATA/zh/$SET/dev.tsv.gz test=$DATA/zh/$SET/test.tsv.gz
case $SET in
    lcqmc) epochs=2 batch=256 rows=1000000 ;;
    bq) epochs=3 batch=256 rows=600000 ;;
    *) epochs=3 batch=128 rows=600000 ;;
esac

for part in 1 2; do
    transfer "made-$part" "$rows" "$train" --columns 1,2 --seed "$part" &
done
fit teacher --model bert "$train" --dev "$dev" --epochs "$epochs" \
    --set "encoder=$BERT" --set "batch=$batch" --set rate=0.00005
keep gold.tsv gzip -dc "$train"
finish
for file in gold.tsv made-?.tsv; do
    keep "judged-$file" judged teacher "$file" &
done
finish

fit student --model compact judged-*.tsv gold.tsv --dev "$dev" --embeddings "$BERT" \
    --epochs 5 --set batch=2048 --set rate=0.004 --set width=160 --set rounds=2 --set units=6000 --set bigrams=20000
simtool export-onnx student --int8 --sample "$dev" --out "$SET.onnx" --force
for model in teacher "$SET.onnx"; do
    simtool eval --model "$model" "$test"
done
