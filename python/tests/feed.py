"""The example of several tasks."""

import pandas as pd

from support import ROOT


def models(task):
    return {"old": f"{task}_old", "new": f"{task}_new"}


FEED = pd.read_csv(ROOT / "examples/feed.csv")
TASKS = [
    {"name": "click", "label": "click", "pred": models("click"), "metrics": ["auc", "logloss"]},
    {"name": "purchase", "label": "buy", "pred": models("buy"), "metrics": ["auc"], "where": "click == 1", "weight": "watch"},
    {"name": "watch", "label": "watch", "pred": models("watch"), "metrics": ["xauc", "rmsle"]},
]
