"""Problems with rails and trains."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.errors import InvalidValueError
from ...core.scenario.kinds import Kind
from ..editing import banking, railways
from ..reading import rails
from ..reading.laps import OVERTURNED, live_lap
from ..scene.control import KEYED_CAR, is_keyed
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, Fix, fix_for


def check(snapshot: SceneSnapshot) -> Iterator[Finding]:
    """Yields what would stop a bake, and the trains that won't get round."""
    told = set()
    for item in snapshot.of_kind(Kind.RAIL) + snapshot.of_kind(Kind.TRAIN):
        try:
            yield from (_rail if item.kind == Kind.RAIL else _train)(snapshot, item)
        except InvalidValueError as error:
            if str(error) not in told:  # A rail's fault is its trains' too.
                told.add(str(error))
                yield Finding("WRONG_VALUE", item.name, str(error), _fix_for_twist(item))


def _rail(snapshot: SceneSnapshot, item: ObjectInstance) -> Iterator[Finding]:
    rail = rails.rail_at(snapshot, item, snapshot.authored(item))
    for number, doubt in enumerate(rails.doubts_about(item, rail)):
        yield Finding("ROUGH_RAIL", item.name, f"{item.label} {doubt}", other=f"#{number}")


def _fix_for_twist(item: ObjectInstance) -> Fix | None:
    curve = item.obj.data
    if item.obj.type != "CURVE" or curve.twist_mode == "MINIMUM" or not curve.is_editable:
        return None
    return fix_for(item, "Use Minimum Twist", lambda _: setattr(curve, "twist_mode", "MINIMUM"))


def _train(snapshot: SceneSnapshot, item: ObjectInstance) -> Iterator[Finding]:
    for car in filter(is_keyed, snapshot.items.cars_of(item)):
        yield Finding("KEYED_CAR", car.name, f'{item.label}: its car "{car.name}" {KEYED_CAR}')
    live, rail = live_lap(snapshot, item), rails.rail_of(snapshot.items, item)
    if stall := live.stall_text():
        fix = fix_for(
            rail, "Lay Out Sections", lambda context: railways.lay_out_again(context, rail.obj)
        )
        message = f"{item.label} {stall}; lower the rail there, or add a lift or a launch"
        yield Finding("STALL", item.name, message, fix, rail.name)
    if live.starts_overturned:
        fix = fix_for(rail, "Bank Rail", lambda context: banking.bank_rail(context, rail.obj))
        yield Finding("OVERTURNED", item.name, f"{item.label} {OVERTURNED}", fix, rail.name)
    if missing := rails.missing_cars(snapshot.items, item):
        yield Finding("MISSING_CAR", item.name, f"{item.label} {missing}")
    for number, message in enumerate(live.lap.complaints):
        yield Finding("SECTION", rail.name, message, other=f"{item.name} #{number}")
