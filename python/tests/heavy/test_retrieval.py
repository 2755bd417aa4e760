"""The values of pytrec_eval, ir_measures and implicit."""

import implicit.evaluation
import ir_measures
import numpy as np
import pytest
import pytrec_eval

import assay
from searches import collection, interactions

MEASURES = (
    "map map_cut ndcg ndcg_cut P recall recip_rank success Rprec bpref infAP set_P set_recall set_F num_ret num_rel num_rel_ret"
)


@pytest.mark.parametrize("level", [1, 2])
def test_pytrec_eval(level):
    qrels, run, _ = collection(1, 80)
    for docs in qrels.values():
        docs["d7"] = -1
    wanted = pytrec_eval.RelevanceEvaluator(qrels, MEASURES.split(), relevance_level=level).evaluate(run)
    got = assay.evaluate(run, MEASURES.split(), qrels=qrels, like="trec_eval", relevant_from=level, per_group=True).per_group()
    for name in wanted["q0"]:
        assert got[name] == pytest.approx([wanted[query][name] for query in got["group"]], abs=1e-9), name


@pytest.mark.parametrize(
    "name", ["nDCG@10", "AP", "AP(rel=2)", "RR", "P(rel=2)@5", "R@20", "Success@3", "Bpref", "SetF", "NumRet"]
)
def test_ir_measures(name):
    qrels, run, _ = collection(2, 80)
    measure = ir_measures.parse_measure(name)
    wanted = ir_measures.calc_aggregate([measure], qrels, run)[measure]
    assert assay.evaluate(run, name, qrels=qrels, like="trec_eval")[name] == pytest.approx(wanted, abs=1e-9)


def test_implicit():
    _, held, seen = interactions(1, 300, 200)
    model = implicit.als.AlternatingLeastSquares(factors=8, iterations=3, random_state=0)
    model.fit(seen, show_progress=False)
    theirs = implicit.evaluation.ranking_metrics_at_k(model, seen, held, K=10, show_progress=False)
    metrics = {"ndcg@10": theirs["ndcg"], "map@10:denominator=min": theirs["map"]}
    ids, _ = model.recommend(np.arange(300), seen, N=10)
    assert dict(assay.evaluate_lists(ids, held, list(metrics))) == pytest.approx(metrics, abs=1e-6)
    scores = model.user_factors @ model.item_factors.T
    assert dict(assay.evaluate_matrix(scores, held, list(metrics), seen)) == pytest.approx(metrics, abs=1e-6)
