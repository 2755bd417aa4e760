"""What the arrays mean: predicted classes, padding, tokens, events, and the warnings about other readings."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import assay

RNG = np.random.default_rng(15)
NAMES = np.array(["cat", "dog", "owl"])
CLASS, GUESS = RNG.integers(0, 3, (2, 200))

pytestmark = pytest.mark.filterwarnings("error::assay.NoticeWarning")


@pytest.mark.parametrize("spell", [np.asarray, NAMES.take, np.float32, lambda a: a + 1, lambda a: pd.Categorical(NAMES[a])])
def test_predicted_classes(spell):
    y, guess = spell(CLASS), spell(GUESS)
    assert assay.accuracy(y, guess) == pytest.approx(metrics.accuracy_score(y, guess), abs=1e-12)
    assert assay.f1(y, guess) == pytest.approx(metrics.f1_score(y, guess, average="macro"), abs=1e-12)
    want = metrics.recall_score(y, guess, labels=[y[0]], average="macro")
    assert assay.recall(y, guess, positive=y[0], pred_is="class") == pytest.approx(want, abs=1e-12)


def test_scores_are_not_taken_for_classes():
    with pytest.raises(assay.InputError, match='pred_is="class"'):
        assay.accuracy([0, 1, 2], [0.1, 0.5, 0.9])


def test_notices_are_warnings_at_the_callers_line():
    with pytest.warns(assay.NoticeWarning, match="rounded") as caught:
        assert assay.auc([0, 1, 1], [0, 1, 0]) == 0.75
    assert [w.filename for w in caught] == [__file__]
    with pytest.warns(assay.NoticeWarning, match="order of tied scores"):
        assay.ndcg([0, 1], [0.5, 0.5])
    with pytest.warns(assay.NoticeWarning, match="skipped 1 of 3"):
        assay.curve("roc", label=[0, 1, 1], pred=[0.2, 0.7, None], missing="skip")
    with pytest.warns(assay.NoticeWarning, match="only the last of the 3"):
        assay.auc([0, 1], [[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assay.auc([0, 1], [[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]], column=2)


def test_tokens():
    logits, label = RNG.normal(size=(4, 50, 3)), np.where(RNG.random(200) < 0.3, -100, CLASS).reshape(4, 50)
    kept = label != -100
    want = metrics.accuracy_score(label[kept], logits[kept].argmax(1))
    assert assay.accuracy(label, logits, ignore_label=-100) == pytest.approx(want, abs=1e-12)
    assert assay.accuracy(np.ma.masked_equal(label, -100).filled(-100).tolist(), logits, ignore_label=-100) == pytest.approx(want)
    ev = assay.Evaluator(["mlogloss", "seq_classification_error"], logits=True, ignore_label=-100)
    report = ev.add(label=label, pred=logits, group=np.arange(4), weight=np.ones((4, 50))).report()
    softmax = np.exp(logits[kept]) / np.exp(logits[kept]).sum(1, keepdims=True)
    assert dict(report) == pytest.approx({"mlogloss": metrics.log_loss(label[kept], softmax), "seq_classification_error": 1})
    with pytest.raises(assay.InputError, match="ignore_label="):
        assay.accuracy(label, logits)
    with pytest.raises(assay.Error, match="move the classes to the scores' last dimension"):
        assay.accuracy(label, logits.swapaxes(1, 2), ignore_label=-100)


def test_events_as_an_array_or_a_column():
    time, risk, event = [9, 5, 3, 1], [0.1, 0.4, 0.35, 0.8], [True, False, True, True]
    assert assay.evaluate(None, "cindex", label=time, pred=risk, event=event)["cindex"] == 0.8
    assert assay.Evaluator("cindex", event="died").add({"died": event}, label=time, pred=risk).report()["cindex"] == 0.8


def test_an_evaluator_picks_the_positive_column_by_name():
    frame = pd.DataFrame({"label": ["no", "yes"], "p_yes": [0.2, 0.7], "p_no": [0.8, 0.3]})
    ev = pickle.loads(pickle.dumps(assay.Evaluator("auc", positive="yes").add(frame, pred="p_yes,p_no")))
    assert ev.add(frame, pred="p_yes,p_no").report()["auc"] == 1
    with pytest.raises(assay.Error, match="give all rows the same"):
        ev.add(frame, pred="p_no,p_yes")


def test_a_saved_state_merges_once(tmp_path):
    assay.Evaluator("count").add(label=[1]).save(tmp_path / "day.assay")
    total = assay.Evaluator("count").merge(assay.Evaluator.load(tmp_path / "day.assay"))
    with pytest.raises(assay.Error, match="count twice"):
        pickle.loads(pickle.dumps(total)).merge(assay.Evaluator.load(tmp_path / "day.assay"))
    assert total.report().rows == 1
    assert "count twice" in total.all_reduce(lambda own: [own, own]).report().notices[0]
