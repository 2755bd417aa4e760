"""Ranked lists, and matrices of scores."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import assay
from searches import interactions

METRICS = ["ndcg@5", "recall@10", "map@10", "mrr", "hit@3", "pre@4", "rprec", "rbp", "coverage@5", "gini@5", "popularity@5"]
WANTED = {"mrr": (0.5 + 1) / 2, "recall@2": (0.5 + 1) / 2, "pre@3": 1 / 3}


@pytest.mark.parametrize(
    ("recommended", "relevant"),
    [
        ([["a", "b", "c"], ["c"]], [{"b", "z"}, ["c"]]),
        ({"v": ["c"], "u": ("a", "b", "c")}, {"u": {"b": 1, "z": 2, "a": 0}, "v": {"c": 1}}),
        (np.array([[0, 1, 2], [2, -1, -1]]), [{1, 9}, np.array([2])]),
        (np.array([[0, 1, 2], [2, -1, -1]]), np.array([[1, 9], [2, -1]])),
        (pd.Series([[0, 1, 2], [2]]), sparse.coo_matrix(([1, 1, 1], ([0, 0, 1], [1, 9, 2])))),
    ],
)
def test_lists_by_hand(recommended, relevant):
    report = assay.evaluate_lists(recommended, relevant, list(WANTED))
    assert dict(report) == pytest.approx(WANTED)
    assert report.notices == []


def test_rules_of_lists():
    report = assay.evaluate_lists([[1], [2], []], [{1}, set(), {3}], "mrr", group=["ann", "bo", "cy"], per_group=True)
    assert report.per_group() == {"group": ["ann", "cy"], "mrr": [1, 0]}
    assert "left out" in " ".join(report.notices)


@pytest.mark.parametrize(
    ("recommended", "relevant", "message"),
    [
        ([[1, 2, 1]], [{1}], "twice"),
        ([[1], [2]], [{1}], "has 2 users, and relevant has 1"),
        ([{1, 2}], [{1}], "has no ranks"),
        (["ab"], [{"a"}], "list of ids for each user"),
        ([[1]], [1], "list of ids for each user"),
        (np.ones((1, 2)), [{1}], "evaluate_matrix"),
        ({"u": [1]}, [{1}], "both as dicts"),
    ],
)
def test_refused_lists(recommended, relevant, message):
    with pytest.raises(assay.Error, match=message):
        assay.evaluate_lists(recommended, relevant, "mrr")


def ranked(scores, seen):
    masked = np.where(seen.toarray() > 0, -np.inf, scores)
    order = np.argsort(-masked, axis=1, kind="stable")
    return np.where(np.take_along_axis(masked, order, 1) > -np.inf, order, -1)


@pytest.mark.parametrize("metrics", [METRICS, [m for m in METRICS if "@" in m]])
@pytest.mark.parametrize("decimals", [0, 6])
def test_a_matrix_is_its_sorted_lists(metrics, decimals):
    scores, held, seen = interactions(1, 300, 150)
    scores = scores.round(decimals)
    users = {"age": np.arange(300) % 3}
    options = {"popularity": np.arange(150), "users": users, "by": "age", "weight": np.arange(300) % 5 + 1, "ci": False}
    spelled = [m + ":items=150" if m[:4] in ("cove", "gini") else m for m in metrics]
    wanted = [r.value for r in assay.evaluate_lists(ranked(scores, seen), held, spelled, **options).results]
    for own, convert in ((scores, sparse.csc_array), (np.asfortranarray(scores, float), lambda m: m.toarray() > 0)):
        report = assay.evaluate_matrix(own, convert(held), metrics, convert(seen), **options)
        assert [r.value for r in report.results] == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("options", [{}, {"ci": True}, {"adjacent_groups": True}, {"memory": "64MiB"}])
def test_blocks_of_users(options):
    scores, held, seen = interactions(2, 400, 90)
    metrics = ["ndcg@10", "recall@5"]
    parts = [assay.Evaluator(metrics, **options) for _ in range(2)]
    for block in range(4):
        rows = slice(100 * block, 100 * block + 100)
        parts[block % 2].add_matrix(scores[rows], held[rows], seen[rows])
    report = parts[0].merge(pickle.loads(pickle.dumps(parts[1]))).report()
    assert dict(report) == pytest.approx(dict(assay.evaluate_matrix(scores, held, metrics, seen)), abs=1e-12)
    with pytest.raises(assay.Error, match="same items"):
        parts[0].add_matrix(scores[:, :50], held[:, :50])


def test_blocks_with_slices_and_items():
    scores, held, seen = interactions(2, 200, 90)
    metrics = ["coverage@3", "popularity@3", "ndcg@3"]
    age, counts = np.arange(200) % 2, np.arange(90)
    ev = assay.Evaluator(metrics, by="age")
    for rows in (slice(0, 50), slice(50, 200)):
        ev.add_matrix(scores[rows], held[rows], seen[rows], users={"age": age[rows]}, popularity=counts)
    whole = assay.evaluate_matrix(scores, held, metrics, seen, users={"age": age}, by="age", popularity=counts)
    assert [r.value for r in ev.report().results] == pytest.approx([r.value for r in whole.results])


def test_models_are_paired_by_user():
    scores, held, seen = interactions(3, 200, 90)
    worse = scores + np.random.default_rng(0).normal(size=scores.shape) * 2
    of_matrices = assay.evaluate_matrix({"a": scores, "b": worse}, held, "ndcg@10", seen).result("ndcg@10", "b").details
    lists = assay.evaluate_lists(ranked(scores, seen), held, "ndcg@10", models={"b": ranked(worse, seen)})
    assert of_matrices["verdict"] == "worse"
    assert of_matrices["p_value"] == pytest.approx(lists.result("ndcg@10", "b").details["p_value"])
    ev = assay.Evaluator("ndcg@10", ci=True).add_matrix({"a": scores, "b": worse}, held, seen)
    assert ev.compare().result("ndcg@10", "b").details["delta"] == pytest.approx(of_matrices["delta"])


def test_rules_of_matrices():
    scores = [[3, 2, 1], [3, 2, 1], [np.nan, 2, 1]]
    held = [[1, 0, 1], [0, 0, 0], [0, 1, 0]]
    report = assay.evaluate_matrix(scores, held, ["mrr", "recall@2"], [[1, 0, 0]] * 3)
    assert dict(report) == {"mrr": 0.75, "recall@2": 1}
    assert report.notices == [
        "1 held-out items are also excluded, and so count as neither",
        "left out 1 users who have nothing held out",
    ]
    with pytest.raises(assay.InputError, match=r"index 2.*item 0 is NaN"):
        assay.evaluate_matrix(scores, held, "mrr")
    with pytest.raises(assay.Error, match=r"exclude has shape \(3, 2\), and the scores \(3, 3\)"):
        assay.evaluate_matrix(scores, held, "mrr", np.ones((3, 2)))
    with pytest.raises(assay.Error, match="one value for each user"):
        assay.evaluate_matrix(scores, held, "mrr", group=[1, 2])
    with pytest.raises(assay.Error, match="an id twice"):
        assay.evaluate_matrix(scores, held, "mrr", group=[1, 2, 1])


def test_intervals_the_page_and_find():
    scores, held, seen = interactions(4, 800, 120)
    users = {"plan": np.arange(800) % 4}
    broken = np.where((users["plan"] == 2)[:, None], -scores, scores)
    options = {"users": users, "find": "plan", "charts": True}
    for report in (
        assay.evaluate_matrix({"a": scores, "b": broken}, held, "ndcg@10", seen, **options),
        assay.evaluate_lists(ranked(scores, seen), held, "ndcg@10", models={"b": ranked(broken, seen)}, **options),
    ):
        assert [finding.where for finding in report.findings] == ["plan == 2"]
        assert "plan == 2" in report.format("html")
    report = assay.evaluate_matrix(scores, held, "ndcg@10", seen, ci=True, per_group=True)
    interval = stats.ttest_1samp(report.per_group()["ndcg@10"], 0).confidence_interval()
    assert [report.results[0].details[end] for end in ("ci_low", "ci_high")] == pytest.approx(interval, abs=2e-3)


def test_a_dense_matrix_of_grades_is_not_taken_for_ids():
    top, held = np.array([[2, 0], [1, 0]]), np.array([[0, 0, 1], [0, 1, 0]])
    with pytest.raises(assay.Error, match="as a sparse matrix"):
        assay.evaluate_lists(top, held, "mrr")
    assert assay.evaluate_lists(top, sparse.csr_array(held), "mrr")["mrr"] == 1
    assert assay.evaluate_lists(top, np.array([[2, -1, -1], [1, -1, -1]]), "mrr")["mrr"] == 1
