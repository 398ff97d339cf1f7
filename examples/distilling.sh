# What all the recipes share. They take DATA and a work folder, and go on where they were stopped.
set -euo pipefail
EXAMPLES=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
DATA=$(cd "${1:?usage: $0 DATA [WORK]}" && pwd)
BERT=${BERT:-google-bert/bert-base-chinese}
MINILM=${MINILM:-sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
LABSE=${LABSE:-sentence-transformers/LaBSE}
mkdir -p "${2:-work}"
cd "${2:-work}"

# keep FILE COMMAND…: save the command's output, unless an earlier run did.
keep() {
    [ -e "$1" ] || { "${@:2}" > "$1.part"; mv "$1.part" "$1"; }
}

# fit FOLDER OPTION…: train a model, unless an earlier run did.
fit() {
    [ -e "$1" ] || simtool train --resume --out "$@"
}

# sample SHARE: about that share of the lines, the same ones with any awk.
sample() {
    awk -v share="$1" '(NR * 0.6180339887) % 1 < share'
}

# Clauses and short sentences of the raw Chinese text.
clauses() {
    gzip -dc "$DATA"/zh/text/{book-reviews,clue,news-titles,shop-reviews,talks,weibo}.txt.gz |
        simtool normalize --format lines | simtool segment --sentences --format lines |
        awk '{ n = split($0, parts, /[,;:"]/); for (i = 1; i <= n; i++) print parts[i] }' | tr -d ' ' |
        LC_ALL=C awk 'length($0) >= 15 && length($0) <= 90 && /^[\344-\351]/ && !seen[$0]++'
}

# The raw Lao text, without its first 11,000 lines: among those are Bible verses and the sentences of pos-test.
lao() {
    gzip -dc "$DATA/lo/text.txt.gz" | tail -n +11001
}

# judged TEACHER FILE: the file's pairs with the teacher's scores.
judged() {
    cut -f1,2 "$2" | simtool score --model "$1" --mixed-precision --format tsv --no-header --on-error skip
}

# transfer NAME ROWS OPTION…: NAME.tsv, new pairs for a teacher to score.
transfer() {
    keep "$1.tsv" simtool pair --format tsv --no-header --rows "${@:2}"
}

# Wait for the steps in the background, and fail if one did.
finish() {
    for job in $(jobs -p); do wait "$job"; done
}
