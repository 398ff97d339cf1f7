#!/usr/bin/env bash
# The Chinese–Lao model on news at 1:7, with the ablation of the paper's section 5.4. See docs/crosslingual.md.
# Usage: [JOBS=N] [RUNS=REGEX] [TRAIN=OPTIONS] examples/chinese-lao.sh DATA [WORK]
. "$(dirname "$0")/papers.sh"
TESTS=(test test-similar)

seven_negatives() {
    pairs "news/$1" | simtool augment "${PLAIN[@]}" --negatives 7 --seed 1 "${@:2}"
}

# Each pair as one line, with the words of its two sides dealt evenly into each other.
interleave() {
    simtool segment "${PLAIN[@]}" | awk -F'\t' '{
        n = split($1, zh, " "); m = split($2, lo, " "); line = ""
        for (i = j = 1; i <= n || j <= m;)
            line = line " " (j > m || (i <= n && (i - 0.5) / n <= (j - 0.5) / m) ? zh[i++] : lo[j++])
        print substr(line, 2)
    }'
}

# Translations share their contexts here, so their vectors lie together with no map between two spaces.
# A dictionary entry stands twice on its line, which makes each word a context of itself as well as of the other.
mixed_vectors() {
    {
        { pairs news/train news/train interfaces; pairs bible | sample 0.25; } | interleave
        pairs dictionary-cldr dictionary-pivot | interleave | awk '{ print $0, $0 }'
    } | simtool embed --method skipgram --dim 100 --epochs 5 --rate 0.05 --min-count 2
}

# glove COLUMN FILE…: the paper's vectors, from one language's raw text and its side of the pairs.
glove() {
    { gzip -dc "${@:2}"; pairs news/train interfaces bible | cut -f"$1"; } |
        simtool segment --format lines | simtool embed --method glove --dim 300
}

aligned() {
    pairs dictionary-cldr dictionary-pivot | awk -F'\t' '{ print $2 "\t" $1 }' > dictionary.tsv
    simtool align lo-glove.vec zh-glove.vec --dictionary dictionary.tsv
}

# The baseline's score: how near the ratio of a pair's lengths is to the usual one in the training pairs.
length_scores() {
    printf 'zh\tlo\tlabel\tscore\n'
    LC_ALL=C awk -F'\t' '{ ratio = log((length($2) + 1) / (length($1) + 1)) }
        NR == FNR { usual += (ratio - usual) / NR; next }
        { printf "%s\t%s\t%s\t%.4f\n", $1, $2, $3, exp(-sqrt((ratio - usual) ^ 2)) }' train.tsv "$1"
}

# Judge that score on a test file, at the cut with the best F1 on its dev file.
length_only() {
    local cut
    cut=$(length_scores "${1/test/dev}.tsv" | tail -n +2 | cut -f3,4 | LC_ALL=C sort -k2,2nr | awk '
        { found[NR] = matches += $1; score[NR] = $2 }
        END { for (i = 1; i <= NR; i++) if (found[i] / (i + matches) > best) { best = found[i] / (i + matches); cut = score[i] }
              print cut }')
    length_scores "$1.tsv" | simtool eval --format tsv --scores score --threshold "$cut" --json
}

keep train.tsv pairs news/train
for part in dev test; do
    keep $part.tsv seven_negatives $part
    keep $part-similar.tsv seven_negatives $part --similar-length
done
for test in "${TESTS[@]}"; do
    keep "length-only.$test.json" length_only "$test"
done
ROWS+=(length-only)
keep mixed.vec mixed_vectors

options=(train.tsv --model crosslingual --set negatives=7)
mixed=("${options[@]}" --vectors zh=mixed.vec --vectors lo=mixed.vec)
paper=("${mixed[@]}" --set lexical=off)
bare=("${paper[@]}" --set morphology=none --set pos=off --set pos_weights=off)
run crosslingual "${mixed[@]}"
run bilstm "${bare[@]}" --set cnn=off --set attention=off
run plus-cnn "${bare[@]}" --set attention=off
run plus-esim "${bare[@]}"
run plus-word-features "${paper[@]}"

if wanted glove-aligned; then
    keep zh-glove.vec glove 1 "$DATA"/zh/text/*.txt.gz
    keep lo-glove.vec glove 2 <(lao | gzip)
    keep lo-aligned.vec aligned
fi
run glove-aligned "${options[@]}" --vectors zh=zh-glove.vec --vectors lo=lo-aligned.vec
table f1
