# What all the recipes share. They take DATA and a work folder, and go on where they were stopped.
set -euo pipefail
EXAMPLES=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
DATA=$(cd "${1:?usage: $0 DATA [WORK]}" && pwd)
BERT=${BERT:-google-bert/bert-base-chinese}
MINILM=${MINILM:-sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
LABSE=${LABSE:-sentence-transformers/LaBSE}
mkdir -p "${2:-work}"
cd "${2:-work}"
WORK=$PWD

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

# The raw Lao text, without its first 11,000 lines: among those are Bible verses and the sentences of pos-test.
lao() {
    gzip -dc "$DATA/lo/text.txt.gz" | tail -n +11001
}

# pairs NAME…: the two text columns of some Chinese–Lao files.
pairs() {
    for name in "$@"; do gzip -dc "$DATA/lo/$name.tsv.gz"; done | cut -f1,2
}
