"""What grants have paid for, and which of that is undone when units come back to a window."""

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction

from tests.model.terms import Grant
from tests.model.windows import DAWN


@dataclass(eq=False)
class Draw:
    grant: Grant
    units: int | Fraction
    drawn_at: datetime
    unpaid_before: int | Fraction | None  # Only if it was prepaid, on a metered dimension.

    @property
    def is_prepaid(self):
        return self.unpaid_before is not None


def undo(draws, most):
    """In that order. Returns how much went back to grants."""
    undone = 0
    for draw in draws:
        units = max(min(most - undone, draw.units), 0)
        draw.grant.remaining += units
        draw.units -= units
        undone += units
    return undone


@dataclass
class Return:
    """What came back to one window at once, beyond what went straight to its own grants."""

    units: int | Fraction = 0
    settled: int | Fraction = 0  # What a settlement keeps.
    own_draws: list = field(default_factory=list)
    reserved_at: list = field(default_factory=list)  # Empty for a refund.
    caps: dict = field(default_factory=dict)  # The window's start, for each cap on the allowance.


class Redrawing:
    def __init__(self, model, tenant):
        self._model = model
        self._tenant = tenant
        self._meters = tenant.meters
        self._returns = {}

    def note(self, kept, name, units):
        share, catalog = kept.shares[name], self._model.catalog
        back = self._returns.setdefault((name, share.start), Return())
        back.units += units
        back.own_draws += share.draws
        if kept.reservation and kept.reservation.status != "settled":
            back.reserved_at.append(kept.reservation.made_at)
            back.settled += share.quantity
        for cap, each in kept.shares.items():
            if catalog.caps_allowance_of(cap) == name:
                back.caps[cap] = max(back.caps.get(cap, DAWN), each.start)

    def finish(self):
        """Returns whether any of the windows had draws to weigh."""
        returns, self._returns = self._returns, {}
        drawn = {key: back for key, back in returns.items() if self._window(*key).granted}
        for (name, start), back in drawn.items():
            draws = self._draws(name, start)
            back.units -= self._undo_prepaid(name, start, back, draws)
            if back.reserved_at:
                since = min(back.reserved_at)
                self._undo_others(name, start, back, [d for d in draws if d.drawn_at >= since])
        return bool(drawn)

    def _undo_prepaid(self, name, start, back, draws):
        """Overage goes first, but for what was overage before the consumption's own draw."""
        window = self._window(name, start)
        if not window.prepaid:
            return 0
        prepaid = [draw for draw in draws if draw.is_prepaid and draw.units]
        own = [draw for draw in prepaid if draw in back.own_draws]
        room = self._meters.included(name, window) - window.unpaid
        unneeded = min(
            min((draw.unpaid_before for draw in own), default=0) - window.unpaid,
            sum(draw.units for draw in own) - back.settled,
        )
        undone = undo(own, min(back.units, max(room, unneeded)))
        undone += undo(prepaid, min(back.units, room) - undone)
        self._meters.post(name, window, "redraw", 0, -undone, -undone)
        return undone

    def _undo_others(self, name, start, back, draws):
        meters, window = self._meters, self._window(name, start)
        caps = {cap: self._window(cap, at) for cap, at in back.caps.items()}
        caps = {cap: each for cap, each in caps.items() if not meters.has_passed(cap, each)}
        caps = {cap: each for cap, each in caps.items() if each.overlaps(window.start, window.end)}
        rooms = [
            min(meters.room(cap, each), meters.budget_room(cap, each))
            for cap, each in caps.items()
            if not self._tenant.terms.is_observed(cap)
        ]
        usable = [d for d in draws if not d.is_prepaid and d.grant.is_usable(self._model.now)]
        if undone := undo(usable, min(back.units, meters.room(name, window), *rooms)):
            meters.post(name, window, "redraw", 0, -undone)
            for cap, each in caps.items():
                meters.post(cap, each, "redraw", undone)

    def _draws(self, name, start):
        """The latest first. Of one instant, those on the grant that would be spent last."""
        draws = [
            draw
            for _, kept in sorted(self._tenant.decisions.kept.items())
            if (share := (kept.shares or {}).get(name)) and share.start == start
            for draw in share.draws
        ]
        return sorted(draws, key=lambda d: (d.drawn_at, *d.grant.turn), reverse=True)

    def _window(self, name, start):
        return self._meters.timelines[name].starting(start)
