#!/bin/sh
# A CI job that fails when a model gets worse than the released one.
# Usage: ci-gate.sh TEST_PAIRS NEW_MODEL RELEASED_MODEL [LOWEST_F1]
# Exit 0: it may ship. 1: it is worse. 2: it could not be judged. Keep report.html as the job's artifact.
set -eu
if [ $# -lt 3 ]; then
    echo "usage: $0 TEST_PAIRS NEW_MODEL RELEASED_MODEL [LOWEST_F1]" >&2
    exit 2
fi

# gain.f1.high is the top of the 95% interval of the gain, so a loss that chance explains does not fail the job.
exec simtool eval "$1" --model "$2" --baseline "$3" --report report.html \
    --require "f1>=${4:-0.5}" \
    --require 'gain.f1.high>=0' \
    --require 'gain.auc.high>=0'
