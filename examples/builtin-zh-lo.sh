#!/usr/bin/env bash
# Rebuilds the built-in `zh-lo` as WORK/zh-lo.onnx. It needs the bert and lao extras, and in practice a GPU.
# Usage: examples/builtin-zh-lo.sh DATA [WORK]
. "$(dirname "$0")/steps.sh"

chinese() {
    gzip -dc "$DATA"/zh/text/{news-titles,talks}.txt.gz
    gzip -dc "$DATA"/zh/text/{clue,peoples-daily.segmented}.txt.gz | tr -d ' ' |
        simtool segment --sentences --format lines | tr -d ' ' | LC_ALL=C awk 'length($0) >= 20 && length($0) <= 300'
}

# What LaBSE reads. Real Lao is scarce, so it stands several times and weighs more in the vocabulary.
lessons() {
    for _ in 1 2 3 4 5 6; do cut -f2 news.tsv && cut -f2 news.tsv interfaces.tsv && cat lao.txt; done
    cut -f2 glosses.tsv | sample 0.6
    cut -f2 words.tsv | sort -u
    cut -f1 news.tsv news.tsv news.tsv interfaces.tsv words.tsv | uniq | sample 0.5
    cat chinese.txt
}

keep news.tsv pairs news/train
keep interfaces.tsv pairs interfaces
keep names.tsv pairs dictionary-cldr
keep words.tsv pairs dictionary-cldr dictionary-pivot
keep lao.txt lao
keep chinese.txt chinese
keep glosses.tsv simtool pair news.tsv interfaces.tsv lao.txt chinese.txt --dictionary words.tsv --rows 100000
keep lessons.txt lessons
keep dev.tsv simtool augment --negatives 7 <(pairs news/dev)

fit student --model compact news.tsv news.tsv news.tsv interfaces.tsv names.tsv glosses.tsv --dev dev.tsv \
    --embeddings "$LABSE" --teacher "$LABSE" --text lessons.txt --epochs 4 --set negatives=2 --set batch=1024 \
    --set rate=0.001 --set table_pace=6 --set weight_decay=0 --set unit_dropout=0.05 \
    --set subwords=24000 --set width=256 --set vector=256 --set layers=1
simtool export-onnx student --int8 --sample news.tsv --out zh-lo.onnx --force
