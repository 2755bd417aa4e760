"""The Python package against published values, on public data that is not part of the project."""

import pytest

import assay
from support import ROOT

ASAH = ROOT.parent / "shared/public/proc/asah.csv"


def test_delong_gives_procs_values():
    def details(*models):
        return [result.details for result in assay.compare(ASAH, "auc", pred=models).results]

    (s100b, wfns), (ndka, again), (_, worse) = details("s100b", "wfns"), details("ndka", "wfns"), details("s100b", "ndka")
    got = [d["variance"] for d in (wfns, ndka, s100b)] + [d[key] for d in (wfns, again, worse) for key in ("z", "p_value")]
    got += [ndka["ci_low"], ndka["ci_high"], wfns["delta_ci_low"], wfns["delta_ci_high"]]
    want = [0.00146991470882363, 0.0031908105493913, 0.00266868245717244, 2.20898359144091, 0.0271757822291882]
    want += [2.79777591868904, 0.00514557970691098, -1.39077002573558, 0.164295175223054]
    want += [0.501244999271703, 0.722670989888189, 0.0104061769564846, 0.174214419249478]
    assert got == pytest.approx(want, abs=1e-9)
