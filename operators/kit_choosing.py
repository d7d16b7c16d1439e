"""The base of the operators that, when no piece is named, let the artist choose one."""

from collections.abc import Iterable, Iterator

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event, Region

from ..addon.kits import cards
from ..addon.kits.chooser import Chooser, Rectangle
from ..addon.kits.pieces import likely_pieces
from ..addon.overlay import building
from ..addon.overlay import chooser as shelf
from ..addon.scene.instances import ObjectInstance
from ..core.errors import HitchpointError
from .base import FRESH, Operator, Result, is_cancel

# What goes on to Blender, so that the view can be moved during a choice or a drag.
NAVIGATION = ("MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM")
# The options of an argument that a click sets, and the redo panel leaves out.
UNSHOWN = {"SKIP_SAVE", "HIDDEN"}
_HINTS = (
    ("MOUSE_LMB", "Choose"),
    ("EVENT_TAB", "Another Way Round"),
    ("EVENT_A", "Type to Search"),
    ("EVENT_ESC", "Cancel"),
)
_WIDE_KEYS = ("EVENT_ESC", "EVENT_CTRL")
_COVERING = ("TOOLS", "UI", "HEADER", "TOOL_HEADER", "HUD")
_MARGIN = 10  # Pixels.


def show_hints(context: Context, hints: Iterable[tuple[str, str]]) -> None:
    """Puts keys, as icons, and what they do in the status bar."""

    def draw(header: Operator, context: Context) -> None:
        for icon, text in hints:
            row = header.layout.row(align=True)
            row.label(text="", icon=icon)
            if icon in _WIDE_KEYS:
                row.separator(factor=1.5)
            row.label(text=text)

    context.workspace.status_text_set(draw)


def viewport_of(context: Context) -> Region | None:
    """Returns the main region of the 3D Viewport that an operator was started in, if it was."""
    if not context.area or context.area.type != "VIEW_3D":
        return None
    if context.region and context.region.type == "WINDOW":
        return context.region
    return next(region for region in context.area.regions if region.type == "WINDOW")


def _piece_names(self: "ChoosesPiece", context: Context, typed: str) -> Iterator[str]:
    return (collection.name_full for collection in likely_pieces())


class ChoosesPiece(Operator):
    """An operator with a `piece`. A subclass gives `offer`, and `take` if it needs more."""

    needs_object_mode = True

    piece: StringProperty(
        name="Piece", description="The name of its collection", search=_piece_names, **FRESH
    )
    library: StringProperty(
        name="Library",
        description="The .blend file that has the piece as an asset, if this file doesn't",
        options=UNSHOWN,
    )
    next_socket: IntProperty(
        name="Next Socket", description="Put the piece another way round", **FRESH
    )

    def offer(self, context: Context) -> tuple[str, cards.Placer, ObjectInstance | None]:
        """Returns the chooser's title, what places each piece, and the part that is built on."""
        raise NotImplementedError

    def take(self, placement: cards.PiecePlacement) -> None:
        """Sets the arguments that give the chosen placement."""
        self.next_socket = placement.next_socket

    def choose(self, context: Context, event: Event) -> Result:
        """Opens the chooser, or runs at once if a piece is named."""
        region = viewport_of(context)
        if self.piece or region is None:
            return self.execute(context)
        try:
            title, placer, part = self.offer(context)
        except HitchpointError as error:
            return self.fail(error)
        scale = context.preferences.system.ui_scale
        pointer = event.mouse_x - region.x, event.mouse_y - region.y
        offers = cards.offers(context, placer, part)
        self._chooser = Chooser(title, offers, _room(context, region, scale), pointer, scale)
        self._region, self._is_mated = region, part is not None
        self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
        context.window_manager.modal_handler_add(self)
        show_hints(context, _HINTS)
        self._show(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        chooser = self._chooser
        pointer = event.mouse_x - self._region.x, event.mouse_y - self._region.y
        before = chooser.placement
        pressed, within = event.value == "PRESS", chooser.box.holds(*pointer)
        if event.type == "TIMER":
            if not chooser.is_reading:
                return {"PASS_THROUGH"}
            chooser.read_on()
        elif pressed and (is_cancel(event) or (event.type == "LEFTMOUSE" and not within)):
            self.cancel(context)
            return {"CANCELLED"}
        elif event.value == "RELEASE" or event.type == "INBETWEEN_MOUSEMOVE":
            return {"RUNNING_MODAL"}
        elif event.type in NAVIGATION and not within:
            return {"PASS_THROUGH"}
        elif event.type in (*NAVIGATION, "MOUSEMOVE", "LEFTMOUSE"):
            chooser.scroll(self._rows_scrolled(event))
            chooser.point_at(*pointer)
        elif pressed and event.type == "TAB":
            chooser.step(-1 if event.shift else 1)
        elif pressed and event.type == "BACK_SPACE":
            chooser.find(chooser.search[:-1])
        elif pressed and event.unicode and event.unicode.isprintable():
            chooser.find(chooser.search + event.unicode)
        chosen = pressed and event.type in ("LEFTMOUSE", "RET", "NUMPAD_ENTER")
        if chosen and chooser.hovered and chooser.placement:
            self.piece, self.library = chooser.hovered.piece.key, chooser.hovered.piece.library
            self.take(chooser.placement)
            self.cancel(context)
            return self.execute(context)
        # Redrawing a large level for every move of the pointer would make the cards lag.
        if chooser.placement is not before or event.type != "MOUSEMOVE":
            self._show(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        shelf.close()
        building.ghosts.clear()
        context.window_manager.event_timer_remove(self._timer)
        if context.area:
            context.workspace.status_text_set(None)
            context.area.tag_redraw()
        # The shelf has room for one fault. The rest can be read in the Info editor.
        self.warn(self._chooser.faults[1:])

    def _rows_scrolled(self, event: Event) -> int:
        if event.type == "TRACKPADPAN":
            return round((event.mouse_y - event.mouse_prev_y) / 20)
        return {"WHEELUPMOUSE": -1, "WHEELDOWNMOUSE": 1}.get(event.type, 0)

    def _show(self, context: Context) -> None:
        chooser = shelf.choosers[self._region.as_pointer()] = self._chooser
        building.ghosts.clear()
        if chooser.hovered and chooser.placement:
            surface, matrix = chooser.hovered.look.surface, chooser.placement.matrix
            building.ghosts.append(building.Ghost(surface, matrix, self._is_mated))
        self._region.tag_redraw()


def _room(context: Context, region: Region, scale: float) -> Rectangle:
    """Returns the part of a viewport that its toolbar, sidebar and other regions don't cover."""
    left, bottom, right, top = 0, 0, region.width, region.height
    for other in context.area.regions:
        x, y = other.x - region.x, other.y - region.y
        if min(other.width, other.height) <= 1 or other.type not in _COVERING:
            continue
        if other.alignment == "LEFT":
            left = max(left, x + other.width)
        elif other.alignment == "RIGHT":
            right = min(right, x)
        elif other.alignment == "TOP":
            top = min(top, y)
        else:
            bottom = max(bottom, y + other.height)
    margin = _MARGIN * scale
    return Rectangle(
        left + margin, bottom + margin, right - left - 2 * margin, top - bottom - 2 * margin
    )
