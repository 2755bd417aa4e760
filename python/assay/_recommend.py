"""Evaluation of what a recommender gives: ranked lists, or a score for every user and item."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._errors import Error
from ._evaluate import run
from ._lists import rows_of_lists
from ._matrix import rows_of_matrix
from ._options import Metrics, UserOptions, keys_of
from ._report import Report
from ._rows import columns_beside

if TYPE_CHECKING:
    from typing_extensions import Unpack


def evaluate_lists(
    recommended: Any,
    relevant: Any,
    metrics: Metrics | None = None,
    *,
    models: Mapping[str, Any] | None = None,
    group: Any = None,
    weight: Any = None,
    users: Any = None,
    **options: Unpack[UserOptions],
) -> Report:
    """Compute ranking metrics from each user's ranked ids. A user with nothing relevant is left out, with a notice.

    Args:
        recommended: For each user a list of ids, best first, or one matrix of integers in which -1 is padding.
            An id that is twice in a list is an error.
        relevant: For each user a set or list of ids, or a dict from ids to grades. Or a SciPy sparse matrix.
            Both arguments may be dicts by user.
        metrics: By default ndcg@10, recall@10 and mrr@10.
        models: Other models' lists by name, each of which is tested against ``recommended``.
        group: The users' ids, for ``per_group=True``. By default they count from 0.
        weight: Each user's weight, or its name in ``users``.
        users: A data frame or a dict of arrays, with a row for each user, for ``by``, ``where`` and ``find``.
        **options: As for ``evaluate``. ``popularity`` is each item's count in training, as an array or a dict.
    """
    keys = keys_of(options, UserOptions, metrics)
    if models and not models.keys().isdisjoint(("recommended", "relevant", "users")):
        raise Error("the names recommended, relevant and users are taken; give the model another")
    if models:
        keys["compare"] = True
    lists = {"recommended": recommended, **(models or {})}
    return run(keys, rows_of_lists(lists, relevant, keys, users, group, weight))


def evaluate_matrix(
    scores: Any,
    relevant: Any,
    metrics: Metrics | None = None,
    exclude: Any = None,
    *,
    group: Any = None,
    weight: Any = None,
    users: Any = None,
    **options: Unpack[UserOptions],
) -> Report:
    """Compute ranking metrics from a score for every user and item. ``Evaluator.add_matrix`` takes blocks of users.

    Args:
        scores: An array or tensor of users by items. A dict of them is several models, tested against the first.
        relevant: The grades of the held-out items, as a dense or SciPy sparse matrix of that shape. 0 is not relevant.
        exclude: The same for the items to leave out, such as those seen in training. One that is in both counts as neither.

    The other arguments are those of ``evaluate_lists``.
    """
    keys = keys_of(options, UserOptions, metrics)
    roles = {"group": group, "weight": weight, "users": users, "popularity": keys.pop("popularity", None), "first": 0}
    rows = rows_of_matrix(scores, relevant, exclude, columns_beside(keys), roles)
    if roles["popularity"] is not None:
        keys["popularity"] = "popularity"
    if isinstance(scores, Mapping) and len(scores) > 1:
        keys["compare"] = True
    return run(keys, rows)
