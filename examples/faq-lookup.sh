#!/usr/bin/env bash
# Answers each question on stdin from a FAQ, as soon as it is typed.
# The FAQ is a table with a header. It has a column named question, and the answer is its last column.
#
#   echo 密码忘记了怎么办 | examples/faq-lookup.sh [FAQ]
set -euo pipefail

faq=${1:-"$(dirname "$0")/faq.tsv"}

simtool search --corpus-column question -- "$faq" - |
    while IFS= read -r row; do
        asked=${row%%$'\t'*} score=${row##*$'\t'} rest=${row%$'\t'*}
        answer=${rest##*$'\t'}
        [[ -n $score ]] || answer="(no answer)" # a query with no match has an empty score
        printf '%s\t%s\n' "$asked" "$answer"
    done
