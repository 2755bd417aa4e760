"""Errors name keywords and indexes."""

import pytest

import assay
from assay._errors import in_python


@pytest.mark.parametrize(
    ("said", "want"),
    [
        ("drop such rows with --missing skip", 'drop such rows with missing="skip"'),
        ("say --logits, or --pred-is rank.", 'say logits=True, or pred_is="rank".'),
        ("raise --memory to 64MiB, as in --memory 64MiB;", 'raise memory= to 64MiB, as in memory="64MiB";'),
        ("give --ignore-label -1, or (--weight)", "give ignore_label=-1, or (weight=)"),
        ('did you mean --positive "a b"? or --positive yes?', 'did you mean positive="a b"? or positive="yes"?'),
        ("--find tries no ranges; leave out -m", "find= tries no ranges; leave out metrics"),
        (r'column "x --by \" --logits" of a--b and --data.csv', r'column "x --by \" --logits" of a--b and --data.csv'),
    ],
)
def test_flags_become_keywords(said, want):
    assert in_python(said) == want


def test_a_row_in_memory_is_an_index_and_the_cure_works():
    with pytest.raises(assay.InputError, match=r'^index 1: column "pred": .* missing="skip"$') as caught:
        assay.mae([0, 1], [0.25, None])
    assert caught.value.row == 2
    assert assay.evaluate(metrics="mae", label=[0, 1], pred=[0.25, None], missing="skip")["mae"] == 0.25
    with pytest.raises(assay.InputError, match=r'^recommended, index 2: .*query "0" has this document twice'):
        assay.evaluate_lists([[4, 5, 4]], [{4}], "mrr")
