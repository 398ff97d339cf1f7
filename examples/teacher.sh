# The Chinese training data and WORK/teacher, a BERT that is fine-tuned on it: the start of the distilling recipes.
. "$(dirname "${BASH_SOURCE[0]}")/steps.sh"

gold() {
    gzip -dc "$DATA"/zh/{lcqmc,bq,atec}/train.tsv.gz
}

# Clauses and short sentences of the raw Chinese text.
clauses() {
    gzip -dc "$DATA"/zh/text/{book-reviews,clue,news-titles,shop-reviews,talks,weibo}.txt.gz |
        simtool normalize --format lines | simtool segment --sentences --format lines |
        awk '{ n = split($0, parts, /[,;:"]/); for (i = 1; i <= n; i++) print parts[i] }' | tr -d ' ' |
        LC_ALL=C awk 'length($0) >= 15 && length($0) <= 90 && /^[\344-\351]/ && !seen[$0]++'
}

# Wordings on one line of a family match, and stand twice for balance; those on different lines do not match.
families() {
    awk -F'|' '
        NF == 0 || FNR == 1 { n = 0 }
        { for (i = 1; i <= NF; i++) {
            for (j = 1; j <= n; j++) print text[j] "\t" $i "\t" (line[j] == NR)
            for (j = 1; j < i; j++) print $i "\t" $j "\t" 1
            text[++n] = $i; line[n] = NR
        } }' "$EXAMPLES"/paraphrases/*.txt
}

texts() {
    { cat families.tsv gold.tsv | cut -f1,2 | tr '\t' '\n'; cat clauses.txt; } | awk '!seen[$0]++'
}

contrasts() {
    sample 0.6 < texts.txt | simtool augment --contrasts --copies 2 --format lines
    { cut -f2 families.tsv | LC_ALL=C sort -u; python3 "$EXAMPLES/everyday.py" 120000; } |
        simtool augment --contrasts --copies 4 --format lines
}

dev() {
    gzip -dc "$DATA"/zh/{lcqmc,bq}/dev.tsv.gz
}

keep gold.tsv gold
keep families.tsv families
keep clauses.txt clauses
keep texts.txt texts
keep dev.tsv dev
keep contrasts.tsv contrasts
keep some-contrasts.tsv sample 0.25 < contrasts.tsv
fit teacher --model bert gold.tsv families.tsv families.tsv some-contrasts.tsv --dev dev.tsv \
    --epochs 2 --set "encoder=$BERT" --set batch=512 --set rate=0.00008

# judged ROWS OPTION…: new pairs, with the teacher's scores.
judged() {
    simtool pair --format tsv --no-header --columns 1,2 --rows "$@" | scored
}

scored() {
    simtool score --model "$WORK/teacher" --mixed-precision --format tsv --no-header --on-error skip
}
