#!/bin/sh
# Score a large TSV file in pieces with GNU parallel, one process for each core, and print the rows in order.
# Usage: score-parallel.sh PAIRS [MODEL [COLUMNS]] > scored.tsv
# PAIRS is UTF-8 with no header; cut one off with `tail -n +2`. BLOCK sets the size of a piece.
# To use more machines, install simtool on each and set PARALLEL='--sshloginfile hosts.txt'.
set -eu
if [ $# -lt 1 ]; then
    echo "usage: $0 PAIRS [MODEL [COLUMNS]]" >&2
    exit 2
fi

# Each piece starts at a different row, so nothing is left for its first row to decide.
exec parallel --pipe --keep-order --block "${BLOCK:-8M}" --halt now,fail=1 --quote \
    simtool score --model "${2:-zh}" --columns "${3:-1,2}" --format tsv --no-header --encoding utf-8 --threads 1 < "$1"
