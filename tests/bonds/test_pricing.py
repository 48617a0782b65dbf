import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskpremia.bonds.dynamics import Dynamics, evaluate
from riskpremia.bonds.maturity import segment
from riskpremia.bonds.pricer import Pricer
from riskpremia.bonds.pricing import companion, summed_loadings
from riskpremia.errors import OptionError


def split_rows(dynamics, maturity, convexity="include"):
    return {k: part.rows[0] for k, part in Pricer(dynamics).split([maturity], convexity).items()}


def random_dynamics(seed):
    rng = np.random.default_rng(seed)
    root = 0.3 * rng.standard_normal((3, 3))
    physical, pricing = (
        np.diag([0.98, 0.9, 0.8]) + 0.005 * rng.standard_normal((3, 3)) for _ in range(2)
    )
    drifts = 0.05 * rng.standard_normal((2, 3))
    return Dynamics(3.0, np.ones(3), drifts[0], physical, drifts[1], pricing, root @ root.T)


models = st.builds(random_dynamics, st.integers(0, 10**6))


@given(st.floats(0.5, 0.999), st.floats(0.05, 1), st.integers(1, 360))
def test_one_factor_yields_equal_vasicek_s_closed_form(rho, sd, months):
    mean, rate = 5.0, 2.0
    drift, transition = np.array([mean * (1 - rho)]), np.array([[rho]])
    model = Dynamics(0.0, np.ones(1), drift, transition, drift, transition, np.array([[sd**2]]))
    total = (1 - rho**months) / (1 - rho)
    squares = (months - 2 * total + (1 - rho ** (2 * months)) / (1 - rho**2)) / (1 - rho) ** 2
    expected = mean + (rate - mean) * total / months - sd**2 * squares / 2400 / months
    assert evaluate(model.yields(months / 12)[0], np.array([rate])) == pytest.approx(expected)


def test_prices_and_expectations_agree_with_simulation():
    model, start = random_dynamics(0), np.array([1.0, -2.0, 0.5])
    shocks = np.random.default_rng(1).standard_normal((120, 20_000, 3))
    shocks = (
        np.concatenate([shocks, -shocks], axis=1) @ np.linalg.cholesky(model.shock_covariance).T
    )

    def average_rates(drift, transition):
        state, total = start + 0 * shocks[0], 0
        for shock in shocks:
            total = total + model.delta0 + state @ model.delta1
            state = drift + state @ transition.T + shock
        return total / 120

    def priced(rates):
        return -10 * np.log(np.exp(-rates / 10).mean())

    split = {part: evaluate(row, start) for part, row in split_rows(model, 10).items()}
    pricing = average_rates(model.pricing_drift, model.pricing_transition)
    physical = average_rates(model.drift, model.transition)
    assert split["fitted"] == pytest.approx(priced(pricing), abs=0.005)
    assert split["expected"] == pytest.approx(physical.mean(), abs=1e-9)
    assert split["convexity"] == pytest.approx(priced(physical) - physical.mean(), rel=0.03)
    path, variances = model.ahead(model.yields(1 / 12)[0], 119)
    assert evaluate(path, start).mean() == pytest.approx(split["expected"])
    assert variances[:2] == pytest.approx([0, model.shock_covariance.sum()])


@given(models)
def test_the_parts_add_up_and_the_one_month_premium_is_zero(model):
    included, excluded = split_rows(model, 7), split_rows(model, 7, "exclude")
    np.testing.assert_allclose(included["fitted"], included["expected"] + included["term_premium"])
    gap = included["term_premium"] - excluded["term_premium"]
    np.testing.assert_allclose(gap, included["convexity"], atol=1e-12)
    np.testing.assert_allclose(split_rows(model, 1 / 12)["term_premium"], 0, atol=1e-12)
    for part, row in split_rows(model, "5y5y").items():
        np.testing.assert_allclose(
            row, 2 * split_rows(model, 10)[part] - split_rows(model, 5)[part], atol=1e-12
        )


@given(models, st.integers(0, 10**6))
def test_rotating_the_state_changes_no_yield(model, seed):
    rng = np.random.default_rng(seed)
    shift, state = rng.standard_normal((2, 3))
    matrix = np.eye(3) + 0.2 * rng.standard_normal((3, 3))
    rotated = split_rows(model.rotated(shift, matrix), 2.3)
    for part, row in split_rows(model, 2.3).items():
        assert evaluate(rotated[part], shift + matrix @ state) == pytest.approx(
            evaluate(row, state)
        )


@pytest.mark.parametrize("speeds", [[0.02, 0.4, 1.5], [0, 0.5, 0.5], [0.1, 0.3 + 0.2j, 0.3 - 0.2j]])
def test_the_companion_form_has_its_roots_and_stays_regular(speeds):
    transition = companion(np.poly(-np.array(speeds)).real[:0:-1].copy())
    np.testing.assert_allclose(np.poly(transition), np.poly(1 - np.array(speeds) / 12), atol=1e-12)
    loadings = summed_loadings(np.eye(3)[0], transition, 120)[[3, 24, 120]] / [[3], [24], [120]]
    assert np.linalg.cond(loadings) < 1e3


@pytest.mark.parametrize(
    ("name", "years"), [("5y5y", (5, 10)), ("3M", (0, 0.25)), ("6m1y", (0.5, 1.5)), (2, (0, 2))]
)
def test_maturities_and_forwards_by_name(name, years):
    assert segment(name) == years


@pytest.mark.parametrize("bad", [0, -1, (5, 5), "ten", 1e9, float("nan")])
def test_impossible_maturities_are_refused(bad):
    with pytest.raises(OptionError, match="5y5y"):
        segment(bad)
