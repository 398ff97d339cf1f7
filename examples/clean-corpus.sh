#!/usr/bin/env bash
# Cleans a file of questions for training: removes duplicates, and then whatever also stands in a test file.
# Every removed row is listed beside its twin, for review.
#
#   examples/clean-corpus.sh examples/questions.txt examples/faq.tsv cleaned
set -euo pipefail

if (($# != 3)); then
    echo "usage: $0 QUESTIONS TEST_FILE FOLDER" >&2
    exit 2
fi
questions=$1 test_file=$2 folder=$3

mkdir -- "$folder" # a new one, so that nothing is overwritten
simtool dedupe --dropped "$folder/duplicates.tsv" -- "$questions" |
    simtool dedupe --against "$test_file" --dropped "$folder/leaks.tsv" >"$folder/kept.txt"

for name in kept.txt duplicates.tsv leaks.tsv; do
    printf '%s\t%d lines\n' "$name" "$(wc -l <"$folder/$name")"
done
