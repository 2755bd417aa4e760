"""Holds the package to api/python.txt. With ASSAY_UPDATE=1, adds new lines to it, and never takes one away."""

import os
import pickle
import re

import griffe

import assay
from support import ROOT

KINDS = griffe.ParameterKind


def facts(path, thing):
    """Yield what users may rely on, a fact to a line, so that an addition changes no line."""
    yield f"{path} {thing.kind.value}"
    if thing.is_function:
        yield from parameters(path, thing)
    elif thing.is_class:
        yield from (f"{path} is a {base}" for base in thing.bases if str(base) != "State")
    if thing.is_class or thing.is_module:
        for name, member in thing.all_members.items():
            imported = thing.is_module and member.is_alias and name not in (thing.exports or ())
            if not imported and (not name.startswith("_") or (name.endswith("__") and thing.is_class)):
                yield from facts(f"{path}.{name}", member)


def parameters(path, function):
    given = [p for p in function.parameters if p.name not in ("self", "cls")]
    yield f"{path} requires ({', '.join(p.name for p in given if p.default is None)})"
    for position, p in enumerate(given):
        if p.kind is KINDS.var_keyword and str(p.annotation).startswith("Unpack"):
            options = p.annotation.slice.canonical_path
            yield f"{path} takes the keywords of {options.rpartition('.')[2]}"
            for keyword in function.modules_collection[options].all_members:
                yield f"keywords of {options.rpartition('.')[2]}: {keyword}"
        else:
            place = {KINDS.keyword_only: "keyword", KINDS.var_keyword: "**", KINDS.var_positional: "*"}.get(p.kind, position)
            yield f"{path} parameter {place} {p.name}" + (f" = {p.default}" if p.default else "")


def is_loosened(promise, now):
    """Tell whether a parameter that was required has gained a default, which breaks no call."""
    path, requires, names = promise.partition(" requires ")
    if not requires:
        return any(fact.startswith(f"{promise} = ") for fact in now)
    required = [set(re.findall(r"\w+", fact.partition(requires)[2])) for fact in now if fact.startswith(path + requires)]
    return any(own <= set(re.findall(r"\w+", names)) for own in required)


def test_the_listing_holds():
    # Read and not imported, since the adapters need their libraries.
    package = griffe.load(
        "assay", search_paths=[os.path.dirname(assay.__path__[0])], allow_inspection=False, try_relative_path=False
    )
    listing = ROOT / "api/python.txt"
    now = {
        *facts("assay", package),
        *parameters("assay.auc and the like", package["_functions.Function.__call__"]),
        *facts("assay.xgboost.custom_metric().maximize", package["xgboost._CustomMetric.maximize"]),
    }
    promised = set(listing.read_text().splitlines())
    broken = [promise for promise in promised - now if not is_loosened(promise, now)]
    assert not broken, f"api/python.txt promises what is gone or changed: {broken}"
    if os.environ.get("ASSAY_UPDATE"):
        listing.write_text("".join(f"{line}\n" for line in sorted(now | promised)))
    else:
        assert not now - promised, "api/python.txt is out of date; run ASSAY_UPDATE=1 ./test and read the difference"


def test_a_released_pickle_opens():
    """The file is never rewritten. It holds an evaluator and monitors, each with an AUC of 0.75."""
    evaluator, monitors = pickle.loads((ROOT / "python/tests/package/v1.pickle").read_bytes())
    assert evaluator.report()["auc"] == monitors.read("m")["auc:bins=100"] == 0.75
    assert evaluator.add(label=[1], pred=[0.9]).report()["auc"] == 5 / 6
