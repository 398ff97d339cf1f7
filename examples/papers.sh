# What the recipes for the three papers share. From the environment:
#   JOBS   how many models train side by side (1); 0 only prepares the data and the vectors
#   RUNS   a regular expression for the names of the models to train (all)
#   TRAIN  more options for `simtool train`, such as '--set batch=256 --threads 1'
. "$(dirname "${BASH_SOURCE[0]}")/steps.sh"
PLAIN=(--format tsv --no-header --columns 1,2)
TESTS=(test)
ROWS=()

wanted() {
    [[ $1 =~ ${RUNS:-.} ]]
}

# The distinct texts of some pairs, a line each.
texts() {
    cut -f1,2 "$@" | tr '\t' '\n' | awk '!seen[$0]++'
}

# vectors FILE 'SEGMENT OPTIONS' EMBED-OPTION…
vectors() {
    simtool segment --format lines $2 "$1" | simtool embed "${@:3}"
}

train_and_judge() {
    fit "$@" --dev dev.tsv ${TRAIN:-}
    for test in "${TESTS[@]}"; do
        keep "$1.$test.json" simtool eval --model "$1" --json "$test.tsv"
    done
}

# run NAME OPTION…: train and judge a model in the background, with its messages in NAME.log.
run() {
    ROWS+=("$1")
    if ((${JOBS:-1})) && wanted "$1"; then
        while (($(jobs -pr | wc -l) >= ${JOBS:-1})); do wait -n || true; done
        train_and_judge "$@" 2>> "$1.log" &
    fi
}

# figure KEY: from the JSON on stdin, the first value or interval under that key.
figure() {
    awk -v key="\"$1\": " '{ text = text $0 } END {
        text = substr(text, index(text, key) + length(key))
        if (text ~ /^[{]/) print text
        else if (text ~ /^[[]/) { split(substr(text, 2), ends, ","); printf "%.4f to %.4f", ends[1], ends[2] }
        else printf "%.4f", text
    }'
}

# table METRIC: wait for the runs, and print their figures. The metric also gets its interval and its value on dev.
table() {
    local name test key dev failed=0
    wait
    echo "| model | on | accuracy | precision | recall | F1 | AUC | $1, 95% | dev $1 |"
    echo "|---|---|---|---|---|---|---|---|---|"
    for name in "${ROWS[@]}"; do
        for test in "${TESTS[@]}"; do
            if [ -e "$name.$test.json" ]; then
                dev=$([ ! -d "$name" ] || simtool info --json "$name" | figure dev | figure "$1")
                printf '| %s | %s |' "$name" "$test"
                for key in accuracy precision recall f1 auc; do printf ' %s |' "$(figure $key < "$name.$test.json")"; done
                echo " $(figure intervals < "$name.$test.json" | figure "$1") | $dev |"
            elif ((${JOBS:-1})) && wanted "$name"; then
                echo "$name failed: see $PWD/$name.log" >&2
                failed=1
            fi
        done
    done
    return $failed
}
