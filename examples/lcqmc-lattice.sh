#!/usr/bin/env bash
# The lattice matcher beside ESIM, and the paper's ablations, on LCQMC or with SET=bq on BQ. See docs/lattice.md.
# Usage: [SET=bq] [JUDGED=FILE] [JOBS=N] [RUNS=REGEX] [TRAIN=OPTIONS] examples/lcqmc-lattice.sh DATA [WORK]
. "$(dirname "$0")/papers.sh"
SET=${SET:-lcqmc}
mkdir -p "$SET"
cd "$SET"

for part in train dev test; do
    keep $part.tsv gzip -dc "$DATA/zh/$SET/$part.tsv.gz"
done
keep texts.txt texts train.tsv
keep lexicon.tsv simtool lexicon --format lines texts.txt --hownet "$DATA/hownet/senses.tsv.gz" --min-count 3
keep corpus.txt gzip -dcf texts.txt "$DATA"/zh/text/{clue,news-titles,shop-reviews,talks,weibo}.txt.gz
keep senses.vec vectors corpus.txt '--words lexicon.tsv' --method sat --lexicon lexicon.tsv --dim 200 --epochs 5
keep chars.vec vectors corpus.txt --chars --method cbow --dim 100 --epochs 5

characters=(train.tsv --vectors char=chars.vec)
lattice=("${characters[@]}" --model lattice --lexicon lexicon.tsv --vectors word=senses.vec)
run lattice "${lattice[@]}"
run esim "${characters[@]}" --model esim
run no-hownet "${lattice[@]}" --set senses=off
run no-lattice "${characters[@]}" --model lattice --set lattice=off
run no-attention "${lattice[@]}" --set attention=off
run mean-only "${lattice[@]}" --set pooling=mean
run max-only "${lattice[@]}" --set pooling=max
run no-exact "${lattice[@]}" --set exact=off
run as-printed "${lattice[@]}" --set fusion=attended --set exact=off
contrastive=(--set contrastive=on --set table_pace=0.3 --set weight_decay=0.2 --set token_dropout=0.08 --set dropout=0.25)
run lattice-contrastive "${lattice[@]}" "${contrastive[@]}"
run esim-contrastive "${characters[@]}" --model esim "${contrastive[@]}"
if [ -n "${JUDGED:-}" ]; then
    keep judged.tsv head -n 400000 "$JUDGED"
    taught=(judged.tsv --epochs 3 --set batch=1024 --set rate=0.003 --set dropout=0.15)
    run lattice-taught "${lattice[@]}" "${taught[@]}"
    run esim-taught "${characters[@]}" --model esim "${taught[@]}"
fi
table accuracy
