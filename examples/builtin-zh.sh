#!/usr/bin/env bash
# Rebuilds the built-in `zh` as WORK/zh.onnx. It needs the bert extra, and in practice a GPU.
# Usage: examples/builtin-zh.sh DATA [WORK]
. "$(dirname "$0")/teacher.sh"

keep judged-gold.tsv scored < <(cut -f1,2 gold.tsv)
for seed in 1 2 3; do
    keep "judged-gold-$seed.tsv" judged 800000 gold.tsv --topics clauses.txt --seed "$seed"
done
keep judged-families-1.tsv judged 900000 families.tsv --topics texts.txt --seed 1
keep judged-families-2.tsv judged 700000 families.tsv --topics <(cut -f1 families.tsv) --seed 2
keep judged-families-3.tsv judged 600000 families.tsv --seed 3
keep judged-contrasts.tsv judged 900000 some-contrasts.tsv

fit student --model compact judged-*.tsv gold.tsv contrasts.tsv families.tsv families.tsv families.tsv --dev dev.tsv \
    --embeddings "$BERT" --embeddings "$MINILM" --epochs 4 --set batch=4096 --set rate=0.004 \
    --set width=160 --set rounds=2 --set units=8000 --set bigrams=30000

# A last, gentle pass gives the families more weight.
some_judged() {
    cat judged-*.tsv | sample 0.0625
}
keep some-judged.tsv some_judged
keep few-contrasts.tsv sample 0.083 < contrasts.tsv
fit polished --from student some-judged.tsv few-contrasts.tsv families.tsv --dev dev.tsv \
    --epochs 1 --set batch=1024 --set rate=0.0002 --set table_pace=4 --set units=300 \
    --set dropout=0 --set unit_dropout=0.03 --set bigram_dropout=0.2
simtool export-onnx polished --int8 --sample <(sample 0.05 < some-contrasts.tsv | cat dev.tsv -) --out zh.onnx --force
