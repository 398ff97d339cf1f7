#!/usr/bin/env bash
# The SSE paper's table on ATEC: four encoders by two units, and SSE without its features. See docs/sse.md.
# Usage: [JOBS=N] [RUNS=REGEX] [TRAIN=OPTIONS] examples/atec-sse.sh DATA [WORK]
. "$(dirname "$0")/papers.sh"
ATEC=$DATA/zh/atec
MOVED=15000 # dev rows that join the training rows: the paper trained on 90,000, and this split has 55,470

training_rows() {
    gzip -dc "$ATEC/train.tsv.gz"
    gzip -dc "$ATEC/dev.tsv.gz" | awk -v moved=$MOVED 'NR <= moved'
}

dev_rows() {
    gzip -dc "$ATEC/dev.tsv.gz" | awk -v moved=$MOVED 'NR > moved'
}

keep train.tsv training_rows
keep dev.tsv dev_rows
keep test.tsv gzip -dc "$ATEC/test.tsv.gz"
keep words.txt printf '%s\n' 花呗 借呗 支付宝 余额宝 网商贷
keep texts.txt texts train.tsv
keep word.vec vectors texts.txt '--words words.txt' --method cbow --dim 300 --epochs 10 --min-count 2
keep char.vec vectors texts.txt --chars --method cbow --dim 300 --epochs 10 --min-count 2

for unit in word char; do
    options=(--model sse --set unit=$unit --vectors $unit.vec --words words.txt)
    run $unit-stacked train.tsv "${options[@]}"
    run $unit-no-features train.tsv "${options[@]}" --set features=off
    for encoder in bilstm lstm cnn; do
        run $unit-$encoder train.tsv "${options[@]}" --set encoder=$encoder
    done
done

# The paper's two other steps, each tried alone.
options=(--model sse --vectors word.vec --words words.txt)
run with-stop-list train.tsv "${options[@]}" --stop-words "$DATA/zh/words/stopwords-hit.txt"
if wanted with-synonyms; then
    keep synonyms.tsv simtool augment --synonyms "$DATA/zh/words/cilin.txt.gz" train.tsv
fi
run with-synonyms synonyms.tsv "${options[@]}"
table f1
