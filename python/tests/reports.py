"""Made-up logs, and the reports on them that the page's tests open."""

import numpy as np

import assay

LONG = "deepfm_2026_autumn_retrain_with_cross_features_and_longer_history_"


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def log(rows=60_000, offset=-1.0, seed=0):
    """Return clicks on 200 long-tailed sites. The model "new" is better than "old", but not on site 7."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(1, 201)
    site = rng.choice(200, rows, p=shares / shares.sum())
    z = 1.2 * rng.normal(size=rows) + offset
    return {
        "label": rng.random(rows) < sigmoid(z),
        "truth": sigmoid(z),
        "old": sigmoid(z + 0.6 * rng.normal(size=rows)),
        "new": sigmoid(z + np.where(site == 7, 3, 0.3) * rng.normal(size=rows)),
        "site": site,
        "user": rng.integers(rows // 10, size=rows),
        "device": rng.choice(["phone", "tv"], rows),
    }


def harmed_site(**options):
    return assay.compare(log(), "auc,logloss", pred=["old", "new"], by="site", method="blocks", charts=True, **options)


def rare_clicks():
    return assay.evaluate(log(200_000, offset=-6), "auc,ap", pred="old", charts=True)


def many_long_names():
    rows = log(20_000)
    rng = np.random.default_rng(1)
    noise = [0.2, 0.02, 0.4, 0.03, 0.5, 0.6, 0.01]
    models = {f"{LONG}{i}_seed_1": np.clip(rows["truth"] + sd * rng.normal(size=20_000), 0, 1) for i, sd in enumerate(noise)}
    return assay.compare(rows, "auc,gauc", pred=models, group="user", by="device", method="blocks", charts=True)


def rankers():
    rows = {"label": [1, 0] * 40, "query": np.repeat([f"q{i}" for i in range(40)], 2), "old": [0.9, 0.1] * 30 + [0.1, 0.9] * 10}
    rows["new"] = [0.1, 0.9] * 3 + [0.9, 0.1] * 37
    return assay.compare(rows, "mrr", pred=["old", "new"], group="query", charts=True)


def animals():
    names = ["cat", "dog", "a rather long name for a bird"]
    truth = [0, 0, 0, 0, 1, 1, 1, 2, 2, 2]
    scores = np.eye(3)[[0, 0, 0, 1, 1, 1, 0, 2, 2, 2]]
    return assay.evaluate({"label": np.array(names)[truth], "pred": scores}, "confusion", classes=names, charts=True)


def steps():
    """Return 5,000 steps, of which the 1,235th has one class and the 3,211th a spike in its error."""
    label = np.tile([0.0, 1.0], 10_000)
    pred = 0.25 + label / 2 + np.random.default_rng(2).normal(size=20_000) / 100
    label[4 * 1234 : 4 * 1235] = 0
    pred[4 * 3210] = 50
    return assay.evaluate({"label": label, "pred": pred}, "auc,mae", step_rows=4, window=1, charts=True)


def shifted_traffic():
    """Return a week in which TVs, on which few click, went from 20% to 50% of the rows."""
    before = {"device": ["phone"] * 4000 + ["tv"] * 1000, "label": [1, 0] * 2000 + ([1] + [0] * 9) * 100}
    now = {"device": ["phone"] * 2500 + ["tv"] * 2500, "label": [1, 0] * 1250 + ([1] + [0] * 9) * 250}
    pred = np.random.default_rng(3).random(5000)
    return assay.compare(now | {"pred": pred}, "actual_ctr", baseline=before | {"pred": pred}, by="device", charts=True)
