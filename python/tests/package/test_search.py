"""Runs and judgements in memory, and several runs."""

import collections
import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import assay
from searches import collection
from support import ROOT

QRELS = {"q1": {"a": 1, "b": 0, "d": 2}, "q2": {"é": 1}}
RUN = {"q1": {"b": 0.9, "a": 0.5, "c": 0.2}, "q2": {"é": 3, "a": 1}}
WANTED = {"map": (0.25 + 1) / 2, "mrr": 0.75, "num_ret": 5, "judged@2": 0.75}


def records(nested, *names):
    return [dict(zip(names, (query, doc, v), strict=True)) for query, docs in nested.items() for doc, v in docs.items()]


def named_tuples(rows):
    kind = collections.namedtuple("Row", rows[0])
    return [kind(**row) for row in rows]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, named_tuples])
@pytest.mark.parametrize("names", [("qid", "docno", "score", "label"), ("query_id", "doc_id", "score", "relevance")])
def test_every_shape_gives_the_same(frame, names, tmp_path):
    run = frame(records(RUN, *names[:3]))
    qrels = frame(records(QRELS, *names[:2], names[3]))
    path = tmp_path / "qrels.txt"
    path.write_text("".join("{q} 0 {d} {g}\n".format(**row) for row in records(QRELS, *"qdg")))
    for one in (RUN, run):
        for other in (QRELS, qrels, path):
            assert dict(assay.evaluate(one, list(WANTED), qrels=other)) == WANTED


def test_columns_may_be_named():
    run = pd.DataFrame(records(RUN, "topic", "page", "bm25"))
    qrels = pd.DataFrame(records(QRELS, "topic", "page", "vote"))
    with pytest.raises(assay.Error, match=r"run has no column 'qid'.*group="):
        assay.evaluate(run, "map", qrels=qrels)
    assert assay.evaluate(run, "map", qrels=qrels, group="topic", doc="page", pred="bm25", label="vote")["map"] == 0.625


def test_ids_match_as_text():
    assert assay.evaluate({1: {7: 0.1, 8: 0.2}}, "mrr", qrels={"1": {"7": 1}})["mrr"] == 0.5
    assert assay.evaluate({"q": {"a\0b": 0.1, "b": 0.3, "a": 0.2}}, "mrr", qrels={"q": {"a\0b": 1}})["mrr"] == 1 / 3
    assert assay.evaluate({"q": {"": 0.1, "a": 0.2}}, "mrr", qrels={"q": {"": 1}})["mrr"] == 0.5


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ({"q1": {"a": "high"}, "q2": {}}, "dict from documents to numbers"),
        ({"q1": {"a": math.nan}, "q2": {"a": 1}}, "NaN"),
        ({"q1": {"a": 1}, "q2": {}}, 'missing_queries="zero"'),
        ({"old": RUN, "new": RUN}, "assay.compare"),
    ],
)
def test_refusals(run, message):
    with pytest.raises(assay.Error, match=message):
        assay.evaluate(run, "map", qrels=QRELS)


def test_columns_of_queries():
    by_query = {"q1": {"intent": "buy", "w": 3}, "q2": {"intent": "read", "w": 1}}
    frame = pd.DataFrame([{"qid": query, **row} for query, row in by_query.items()])
    for queries in (by_query, frame):
        report = assay.evaluate(RUN, "map", qrels=QRELS, queries=queries, by="intent", weight="w")
        assert [result.value for result in report.results] == [(0.75 + 1) / 4, 0.25, 1]
        assert assay.evaluate(RUN, "map", qrels=QRELS, queries=queries, where="intent == 'buy'")["map"] == 0.25


@pytest.mark.parametrize("queries", [11, 60])
def test_paired_tests_are_scipys(queries):
    qrels, old, new = collection(3, queries)
    report = assay.compare({"old": old, "new": new}, "map", qrels=qrels, per_group=True)
    values = report.per_group()
    a, b = np.array(values["map", "old"]), np.array(values["map", "new"])
    assert values["map", "new - old"] == pytest.approx(b - a)
    assert list(a) == assay.evaluate(old, "map", qrels=qrels, per_group=True).per_group()["map"]
    details = report.result("map", "new").details
    test = stats.ttest_rel(b, a)
    assert details["p_value"] == pytest.approx(test.pvalue)
    assert (details["delta_ci_low"], details["delta_ci_high"]) == pytest.approx(test.confidence_interval())
    assert (details["wins"], details["draws"], details["losses"]) == (sum(b > a), sum(b == a), sum(b < a))
    exact = queries < 14
    flips = stats.permutation_test([b - a], np.mean, permutation_type="samples", n_resamples=50_000, rng=1, vectorized=True)
    randomized = assay.compare([old, new], "map", qrels=qrels, method="randomization", replicates=50_000)
    assert randomized.result("map", "run2").details["p_value"] == pytest.approx(flips.pvalue, abs=1e-12 if exact else 0.015)


def test_find_names_the_queries_that_a_run_fails():
    qrels, old, new = collection(5, 900)
    queries = {query: {"lang": ["en", "de", "fr", "ja"][i % 4], "words": i % 7} for i, query in enumerate(qrels)}
    broken = {
        query: {doc: -s for doc, s in docs.items()} if queries[query]["lang"] == "ja" else docs for query, docs in new.items()
    }
    runs = {"old": old, "new": new, "broken": broken}
    report = assay.compare(runs, "ndcg@10", qrels=qrels, queries=queries, find="lang,words")
    (finding,) = report.findings
    assert (finding.model, finding.segment) == ("broken", "lang == 'ja'")
    inside = assay.compare(runs, "ndcg@10", qrels=qrels, queries=queries, where=finding.where)
    assert finding.value == pytest.approx(inside["ndcg@10", "broken"])


def test_names_stay_text_in_a_papers_table():
    report = assay.compare({r"a_b&\input{x}%": RUN, "c|*d*": RUN}, "map", qrels=QRELS)
    assert r"a\_b\&\textbackslash{}input\{x\}\%" in report.format("latex")
    assert r"c\|\*d\*" in report.format("paper")


def test_paths_may_have_names():
    runs = {"old": ROOT / "examples/bm25.run", "new": ROOT / "examples/dense.run"}
    named = assay.compare(runs, "map", qrels=ROOT / "examples/qrels.txt")
    assert named["map", "new"] == assay.evaluate(runs["new"], "map", qrels=ROOT / "examples/qrels.txt")["map"]
    with pytest.raises(assay.Error, match="taken"):
        assay.compare({"qrels": RUN, "other": RUN}, qrels=QRELS)
