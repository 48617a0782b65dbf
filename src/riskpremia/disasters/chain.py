"""Each variant as a chain of beliefs: where every node of a grid can be a year later.

Stage 0 is the start, where agents are sure that there is no disaster. Under rational learning,
stage n is the grid of beliefs after n years with the trigger on; a year leads to the next grid or
back to the start, and the last grid leads to itself. The other variants have a single grid.
The variants differ only here, and one solver prices them all.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from riskpremia.arrays import Array
from riskpremia.disasters import beliefs
from riskpremia.disasters.calibration import Calibration, Variant
from riskpremia.disasters.grid import RESET, Grid, interpolate_fields, spread_rows
from riskpremia.disasters.quadrature import Nodes, Quadrature

MOST_UPDATES = 60
"""After so many years of learning (fewer on a coarse grid), prices hold the belief's variance."""

_ROW_SPACING = 0.4  # of the first grid, as a share of the distance to the nearest bend
_COLUMN_SPACING = 0.55  # in the logit


@dataclass(frozen=True)
class Transitions:
    """A year ahead from beliefs (i, j), at quadrature nodes k.

    `growth` is (i, 1, k) and `log_weight` (i, j, k). `rows` (i, k) and `columns` (i, j, k) are the
    new beliefs' positions on the grid `reached`.
    """

    growth: Array
    log_weight: Array
    reached: Grid
    rows: Array
    columns: Array

    def following(self, fields: tuple[Array, ...], at_start: tuple[float, ...]) -> Array:
        """Each field at each node next year, given it on the grid reached and at the start."""
        return interpolate_fields(fields, at_start, self.reached.severity, self.rows, self.columns)


@dataclass(frozen=True)
class Chain:
    """`moves[0]` leaves the start, and `moves[n]` leaves `grids[n - 1]`."""

    grids: tuple[Grid, ...]
    moves: tuple[Transitions, ...]

    def following(self, values: list[Array], stage: int) -> Array:
        """Next year's value at each node of `moves[stage]`, given `values` for every stage."""
        reached = values[min(stage + 1, len(self.grids))]
        return self.moves[stage].following((reached,), (values[0].item(),))[0]

    def shortened(self, years: int) -> "Chain":
        """A cheap likeness, in which beliefs go on to the last grid after so many `years`."""
        if len(self.grids) <= years + 1:
            return self
        skipping, last = self.moves[years], self.grids[-1]
        passed = skipping.reached.severity
        rows = np.interp(skipping.rows, np.arange(len(passed)), last.rows(passed), left=RESET)
        moves = (*self.moves[:years], replace(skipping, reached=last, rows=rows), self.moves[-1])
        return Chain((*self.grids[:years], last), moves)


def first_grids(model: Calibration, variant: Variant, rule: Quadrature) -> tuple[Grid, ...]:
    """Coarse grids that cover every belief to which `rule` gives weight."""
    entry = model.entry_probability
    least, most = sorted((entry, 1 - model.exit_probability if entry else 0.0))
    span = logit(most) - logit(least) if least < most else 0.0
    fineness = rule.resolution * (1 if variant == "rational" else 2)
    width = max(4, math.ceil(span / _COLUMN_SPACING * fineness) + 1)
    last = round(MOST_UPDATES * min(rule.resolution, 1)) if variant == "rational" else 1
    stages = range(1, last + 1)
    return tuple(Grid(_first_rows(model, variant, rule, n), least, most, width) for n in stages)


def _first_rows(model: Calibration, variant: Variant, rule: Quadrature, stage: int) -> Array:
    mean, (floor, ceiling) = model.severity_mean, model.severity_bounds
    if variant in ("no_learning", "state_learning") or not model.severity_sd or floor == ceiling:
        return mean + 1e-9 * np.arange(4)  # the belief never moves, but a cubic needs four nodes
    spread, (below, above) = math.hypot(model.severity_sd, model.growth_sd), rule.reach
    low = max(floor, min(mean, 0) + (below - 1) * spread)
    high = min(ceiling, max(mean, 0) + (above + 1) * spread)
    # Prices bend next to a bound and around zero, where the trigger changes sides. Each year of
    # learning shortens the steps that beliefs take, and so narrows those bends. Adaptive
    # prices can rise very steeply towards a ceiling.
    bends = np.array([0.0, *(bound for bound in (floor, ceiling) if low <= bound <= high)])
    scale = model.growth_sd / (stage if variant == "rational" else MOST_UPDATES)
    near = bends[:, None] + scale * np.sinh(np.linspace(-12, 12, 193))
    fine = np.unique(np.r_[low, high, np.clip(near, low, high).ravel()])
    distance = np.abs((fine[1:] + fine[:-1])[:, None] / 2 - bends).min(axis=1)
    return spread_rows(fine, np.minimum(_ROW_SPACING * np.hypot(distance, scale), spread))


def build_chain(
    model: Calibration, variant: Variant, rule: Quadrature, grids: tuple[Grid, ...]
) -> Chain:
    """The moves from the start and from every node of `grids`."""
    states = [(np.array([model.severity_mean]), np.array([model.entry_probability]))]
    states += [(grid.severity, grid.chance) for grid in grids]
    moves = (
        transitions_from(model, variant, rule, *state, stage, grids[min(stage, len(grids) - 1)])
        for stage, state in enumerate(states)
    )
    return Chain(grids, tuple(moves))


def transitions_from(
    model: Calibration,
    variant: Variant,
    rule: Quadrature,
    severity: Array,
    chance: Array,
    updates: int,
    reached: Grid,
) -> Transitions:
    """The moves from each `severity` (i) and `chance` of a disaster year (j) to a grid."""
    variance = beliefs.severity_variance(model, updates) * (variant == "rational")
    if variant == "no_learning":
        calm, disaster = _fresh_draw_nodes(model, rule, len(severity))
    else:
        # News matters less with each year of learning, so less weight moves into the tail.
        rule = replace(rule, extra=rule.extra / math.sqrt(max(updates, 1)))
        calm, disaster = _learning_nodes(model, variant, rule, severity, variance)
    mean, prior = severity[:, None, None], chance[None, :, None]
    surprise = np.hstack([calm[0], disaster[0]])[:, None, :]
    in_disaster = np.arange(surprise.shape[2]) >= calm[0].shape[1]
    with np.errstate(divide="ignore"):
        log_weight = np.log(np.where(in_disaster, prior, 1 - prior))
    log_weight = log_weight + np.hstack([calm[1], disaster[1]])[:, None, :]

    if variant == "no_learning":
        probability = np.broadcast_to(in_disaster, log_weight.shape).astype(float, order="C")
    else:
        probability = beliefs.updated_probability(model, prior, mean, variance, surprise)
    rows = reached.rows(beliefs.updated_severity(model, mean, variance, surprise))
    if variant == "rational":
        rows[beliefs.trigger_is_off(model, mean, variance, surprise)] = RESET
    columns = reached.columns(beliefs.next_probability(model, probability))
    return Transitions(model.growth_mean + surprise, log_weight, reached, rows[:, 0], columns)


def _learning_nodes(
    model: Calibration, variant: Variant, rule: Quadrature, severity: Array, variance: Array
) -> tuple[Nodes, Nodes]:
    """Surprises in calm and in disaster years, split where beliefs jump or bend."""
    breaks = np.empty((len(severity), 0))
    if variant == "rational":
        edges = list(beliefs.trigger_edges(model, severity, variance))
        gain = variance / (variance + model.growth_sd**2)
        bounds = [bound for bound in model.severity_bounds if math.isfinite(bound) and gain]
        breaks = np.column_stack(edges + [severity + (b - severity) / gain for b in bounds])
    spread = float(beliefs.disaster_sd(model, variance))
    # Few states make detail cheap. In the first year it is also needed: the disaster distribution
    # is wide, and beliefs turn within a fraction of `growth_sd`.
    if len(severity) == 1:
        detail = 4 * min(spread / model.growth_sd, 50)
    else:
        detail = 1 if variant == "rational" else 2
    return (
        rule.nodes(np.zeros_like(severity), model.growth_sd, breaks, detail),
        rule.nodes(severity, spread, breaks, detail),
    )


def _fresh_draw_nodes(model: Calibration, rule: Quadrature, copies: int) -> tuple[Nodes, Nodes]:
    """The same when severity is drawn afresh each year and seen, within its bounds."""
    mean, bounds = np.full(copies, model.severity_mean), model.severity_bounds
    noise, log_noise = rule.nodes(0 * mean, model.growth_sd, np.empty((copies, 0)))
    draw, log_draw = rule.nodes(mean, model.severity_sd or 1e-30, np.tile(bounds, (copies, 1)))
    surprise = np.clip(draw, *bounds)[:, :, None] + noise[:, None, :]
    log_weight = log_draw[:, :, None] + log_noise[:, None, :]
    return (noise, log_noise), (surprise.reshape(copies, -1), log_weight.reshape(copies, -1))
