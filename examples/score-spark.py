"""Score TSV files on a Spark cluster, with `simtool score` as the filter on each partition.

    spark-submit score-spark.py pairs.tsv scored/ [--model zh] [--columns 1,2]

The files are UTF-8 with no header. Each worker needs simtool on its PATH, and the model at the same path.
"""

import argparse
import os
import shlex

from pyspark import SparkContext

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("pairs", help="a file, a folder or a pattern that Spark can read")
parser.add_argument("out", help="a new folder; its parts hold the rows in order")
parser.add_argument("--model", default="zh")
parser.add_argument("--columns", default="1,2")
args = parser.parse_args()

# Each partition starts at a different row, so nothing is left for its first row to decide.
command = ["simtool", "score", "--model", args.model, "--columns", args.columns]
command += ["--format", "tsv", "--no-header", "--encoding", "utf-8", "--threads", "1"]

with SparkContext(appName="simtool score") as spark:
    # `pipe` clears the environment, and without checkCode it hides a failure and loses the rest of the partition.
    scored = spark.textFile(args.pairs).pipe(shlex.join(command), env={"PATH": os.environ["PATH"]}, checkCode=True)
    scored.saveAsTextFile(args.out)
