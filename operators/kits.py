"""Operators that make a kit's pieces, and build a level of them."""

import functools

from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ..addon.kits import attaching, cards, making, sites, swapping
from ..addon.kits.level import Level, current_level
from ..addon.kits.libraries import find_piece
from ..addon.kits.pieces import Piece, instanced_by, read_piece
from ..addon.overlay import building
from ..addon.overlay.cursor import hit_under
from ..addon.scene.instances import ObjectInstance
from ..addon.scene.snapshot import SceneSnapshot
from ..core.errors import RefusedError
from .base import FRESH, Operator, Result, count
from .kit_choosing import UNSHOWN, ChoosesPiece


class HITCHPOINT_OT_make_pieces(Operator):
    """Put each selected model in a collection of its own, as a piece to build with"""

    bl_idname = "hitchpoint.make_pieces"
    bl_label = "Make Pieces"
    needs_object_mode = True
    uses_up_selection = True

    use_assets: BoolProperty(
        name="Mark as Assets",
        description="Give each a preview, and offer it to other files if this is in an asset library",
        **FRESH,
    )
    use_exclude: BoolProperty(
        name="Exclude the Kit",
        description="Take the models out of the view layer, so that they aren't part of the level",
        default=True,
        **FRESH,
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.selected_objects else "Select the models of a kit"

    def run(self, context: Context) -> None:
        models, skipped = making.models_among(list(context.selected_objects))
        made, notes = making.make_pieces(context, models, self.use_assets, self.use_exclude)
        where = ", in a collection that is now excluded" if self.use_exclude else ""
        self.report({"INFO"}, f"Made {count(len(made), 'piece')}{where}")
        self.warn([*skipped, *notes])


class _Attaches(Operator):
    needs_object_mode = True

    count: IntProperty(
        name="Count",
        description="How many to add, each on the end of the last",
        default=1,
        min=1,
        soft_max=50,
        **FRESH,
    )
    turn: FloatProperty(
        name="Turn", description="About the sockets' axis", subtype="ANGLE", step=9000, **FRESH
    )
    next_target: IntProperty(
        name="Next Target",
        description="Use another open socket of the piece that is there",
        **FRESH,
    )
    target: StringProperty(
        name="Target",
        description="The name of the socket to build on, instead of what is active",
        options=UNSHOWN,
    )
    use_cursor: BoolProperty(
        name="At 3D Cursor", description="Start anew at the 3D cursor", options=UNSHOWN
    )
    use_pointer: BoolProperty(
        name="Under Pointer", description="Build on the socket that is clicked", options=UNSHOWN
    )

    def site(self, context: Context, level: Level) -> sites.Site:
        """Returns where the piece goes. Repeat Last goes on from the piece that is now active."""
        if self.target and not self.options.is_repeat_last:
            return sites.on_socket(level, self.target)
        if self.use_cursor and not self.options.is_repeat_last:
            return sites.at_cursor(level)
        return sites.on_object(level, context.active_object)

    def aim(self, context: Context, event: Event) -> bool:
        """Takes the site from a click or the selection. Returns False for a click on no socket."""
        if not (self.use_pointer and context.region_data):
            self.use_cursor |= not (context.active_object and context.active_object.select_get())
            return True
        pointer = event.mouse_region_x, event.mouse_region_y
        if end := building.end_under(context, pointer):
            self.target = end.item.name
            return True
        # With no open socket to click, a click on nothing starts the level.
        self.use_cursor = not (
            building.open_ends(context)[0]
            or context.selected_objects
            or hit_under(context, pointer)
        )
        return bool(self.use_cursor)

    def add(self, context: Context, piece: Piece, next_socket: int) -> None:
        """Adds the run, and reports it."""
        site = self.site(context, Level(SceneSnapshot(context.scene, context.view_layer)))
        run = attaching.AttachOptions(self.count, self.turn, next_socket, self.next_target)
        added, notes = attaching.attach(context, site, piece, run)
        where = f'to "{site.part.name}"' if site.part else "at the 3D cursor"
        self.report({"INFO"}, f'Added {len(added):,} × "{piece.name}" {where}')
        self.warn(notes)


class HITCHPOINT_OT_attach_piece(ChoosesPiece, _Attaches):
    """Add a piece of a kit to the active socket or piece, or else at the 3D cursor"""

    bl_idname = "hitchpoint.attach_piece"
    bl_label = "Add Piece"

    def run(self, context: Context) -> None:
        self.add(context, find_piece(context, self.piece, self.library), self.next_socket)

    def invoke(self, context: Context, event: Event) -> Result:
        return self.choose(context, event) if self.aim(context, event) else {"PASS_THROUGH"}

    def offer(self, context: Context) -> tuple[str, cards.Placer, ObjectInstance | None]:
        site = self.site(context, current_level(context))
        site.check_open()
        title = f"Add to {site.part.name}" if site.part else "Add at the 3D cursor"
        return title, functools.partial(cards.for_attaching, site), site.part

    def take(self, placement: cards.PiecePlacement) -> None:
        self.next_socket, self.turn = placement.next_socket, placement.turn


class HITCHPOINT_OT_repeat_piece(_Attaches):
    """Add the last piece again, straight on from the active one"""

    bl_idname = "hitchpoint.repeat_piece"
    bl_label = "Repeat Piece"

    next_socket: IntProperty(
        name="Next Socket", description="Put the piece another way round", **FRESH
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if attaching.last_piece(context) else "Add a piece first, or select one"

    def run(self, context: Context) -> None:
        collection = attaching.last_piece(context)
        assert collection  # As `poll_reason` found.
        self.add(context, read_piece(context, collection), self.next_socket)

    def invoke(self, context: Context, event: Event) -> Result:
        return self.execute(context) if self.aim(context, event) else {"PASS_THROUGH"}


class HITCHPOINT_OT_swap_piece(ChoosesPiece):
    """Replace the selected pieces with another, keeping as many of their joints as it can"""

    bl_idname = "hitchpoint.swap_piece"
    bl_label = "Swap Piece"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if _instances(context) else "Select pieces that are collection instances"

    def run(self, context: Context) -> None:
        piece, objects = find_piece(context, self.piece, self.library), _instances(context)
        level = Level(SceneSnapshot(context.scene, context.view_layer))
        notes = swapping.swap(context, level, objects, piece, self.next_socket)
        self.report({"INFO"}, f'Swapped {count(len(objects), "piece")} for "{piece.name}"')
        self.warn(notes)

    def invoke(self, context: Context, event: Event) -> Result:
        if event.value == "DOUBLE_CLICK" and context.region_data:
            hit = hit_under(context, (event.mouse_region_x, event.mouse_region_y))
            if hit is None or hit.obj not in _instances(context):
                return {"PASS_THROUGH"}
        return self.choose(context, event)

    def offer(self, context: Context) -> tuple[str, cards.Placer, ObjectInstance | None]:
        level, objects = current_level(context), _instances(context)
        shown = context.active_object if context.active_object in objects else objects[0]
        part = level.snapshot.items.find(shown)
        if part is None:
            raise RefusedError("the selected piece isn't in this view layer")
        title = f"Swap {part.name if len(objects) == 1 else count(len(objects), 'piece')} for"
        return title, cards.for_swapping(level, part), part


def _instances(context: Context) -> list[Object]:
    return [obj for obj in context.selected_objects if instanced_by(obj)]
