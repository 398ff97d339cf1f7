#!/usr/bin/env bash
# Rebuilds the built-in `zh` as WORK/zh.onnx. It needs the bert extra, and in practice a GPU.
# Usage: examples/builtin-zh.sh DATA [WORK]
. "$(dirname "$0")/distilling.sh"

gold() {
    gzip -dc "$DATA"/zh/{lcqmc,bq,atec}/train.tsv.gz
}

# Wordings on one line of a family match, and stand twice for balance; those on different lines do not match.
families() {
    awk -F'|' '
        NF == 0 || FNR == 1 { n = 0 }
        { for (i = 1; i <= NF; i++) {
            for (j = 1; j <= n; j++) print text[j] "\t" $i "\t" (line[j] == NR)
            for (j = 1; j < i; j++) print $i "\t" $j "\t" 1
            text[++n] = $i; line[n] = NR
        } }' "$EXAMPLES"/paraphrases/*.txt
}

texts() {
    { cat families.tsv gold.tsv | cut -f1,2 | tr '\t' '\n'; cat clauses.txt; } | awk '!seen[$0]++'
}

contrasts() {
    sample 0.6 < texts.txt | simtool augment --contrasts --copies 2 --format lines
    { cut -f2 families.tsv | LC_ALL=C sort -u; python3 "$EXAMPLES/everyday.py" 120000; } |
        simtool augment --contrasts --copies 4 --format lines
}

dev() {
    gzip -dc "$DATA"/zh/{lcqmc,bq}/dev.tsv.gz
}

keep gold.tsv gold
keep families.tsv families
keep clauses.txt clauses
keep texts.txt texts
keep dev.tsv dev
keep contrasts.tsv contrasts
keep some-contrasts.tsv sample 0.25 < contrasts.tsv

# The teacher learns from the labels, while the pairs that it will judge are made.
for part in 1 2 3; do
    transfer "from-gold-$part" 800000 gold.tsv --columns 1,2 --topics clauses.txt --seed "$part" &
done
transfer from-families-1 900000 families.tsv --columns 1,2 --topics texts.txt --seed 1 &
transfer from-families-2 700000 families.tsv --columns 1,2 --topics <(cut -f1 families.tsv) --seed 2 &
transfer from-contrasts 900000 some-contrasts.tsv --columns 1,2 &
fit teacher --model bert gold.tsv families.tsv families.tsv some-contrasts.tsv --dev dev.tsv \
    --epochs 2 --set "encoder=$BERT" --set batch=512 --set rate=0.00008
finish
for file in gold.tsv from-*.tsv; do
    keep "judged-$file" judged teacher "$file" &
done
finish

fit student --model compact judged-*.tsv gold.tsv contrasts.tsv families.tsv families.tsv families.tsv --dev dev.tsv \
    --embeddings "$BERT" --embeddings "$MINILM" --teacher "$MINILM" --text texts.txt \
    --epochs 4 --set batch=4096 --set rate=0.004 --set width=160 --set layers=3 --set units=8000 --set bigrams=30000
simtool export-onnx student --int8 --sample <(sample 0.05 < some-contrasts.tsv | cat dev.tsv -) --out zh.onnx --force
