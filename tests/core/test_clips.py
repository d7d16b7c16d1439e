"""A character's own clips, in place of our motion."""

from builders import *
from clips import all_clips, clip, seated, stepping

from hitchpoint.core import CharacterSettings, InvalidValueError
from hitchpoint.core.math import transform as tf
from hitchpoint.core.scenario.clips import Clip
from hitchpoint.core.skeleton.strides import ClipStride

BALL = 0.126  # A foot pivots there.
CLIPS = CharacterSettings(name="a", clips=all_clips()).clips


def walker(floor=None, clips=CLIPS, rate=60, **fields):
    world = world_with(floor or ground(), rate=rate)
    return world, world.add_character({"name": "a", "clips": clips, **fields})


def ankles(world, seconds, ahead=0.0):
    """Both ankles on the ground, or the points some way ahead of them, by tick."""
    rows, who = [], world["a"]
    for _ in range(round(seconds / world.context.dt)):
        world.step()
        onto, pose = world["ground"].transform.inverse() @ who.transform, who.pose
        nodes = (pose.node(f"{side}_foot").point((0, -ahead, 0)) for side in ("left", "right"))
        rows.append([onto.point(tf.scaled(node, who.scale)) for node in nodes])
    return np.array(rows)


def slides(points, scale=1):
    """How far each foot moves in each spell on the floor."""
    found = []
    for foot in points.transpose(1, 0, 2):
        down = foot[:, 2] < (0.072 + 0.01) * scale
        spells = np.split(np.arange(len(foot)), np.flatnonzero(np.diff(down)) + 1)
        found += [np.linalg.norm(np.ptp(foot[s, :2], axis=0)) for s in spells if down[s[0]]]
    return found


def angle(character, segment):
    return tf.rotation_vector(character.local_pose()[0][segment].rotation)[0]


@pytest.mark.parametrize(
    ("speed", "duration", "duty"), [(0.5, 1.4, 0.65), (1.2, 1, 0.6), (4, 0.5, 0.3)]
)
@pytest.mark.parametrize("cycles", [1, 3])
def test_a_clips_speed_is_measured_from_its_feet(speed, duration, duty, cycles):
    once = stepping(speed, duration, duty, start=0.2)
    made = clip(lambda f: once(f * cycles), duration * cycles, count=60 * cycles + 1)
    character = CharacterSettings(name="a", clips={"walk": made})
    stride = ClipStride(character, character.clips["walk"])
    assert stride.speed == near(speed, 0.01 * speed) and stride.cycles == cycles
    assert stride.direction == near((0, -1, 0))
    # The phase starts with the left foot down, under the body.
    left, right = stride.feet_through(stride.fraction_at(0))
    assert (left.down, right.down) == (1, 0) and abs(left.ankle[1]) < 0.06


@pytest.mark.parametrize(
    ("speed", "heading", "scale", "rate"),
    [(0.3, 0, 1, 60), (0.7, 2, 0.5, 120), (1.4, 1, 1, 30), (4, 4, 1, 60), (5, 0, 2, 60)],
)
def test_feet_stay_planted_through_starting_turning_and_stopping(speed, heading, scale, rate):
    world, who = walker(scale=scale, rate=rate)
    points = [ankles(world, 0.3, BALL)]
    for velocity in (
        (speed * math.sin(heading), -speed * math.cos(heading), 0),
        (speed, 0, 0),
        (0, 0, 0),
    ):
        who.walk(velocity)
        points.append(ankles(world, 1.5, BALL))
    found = slides(np.concatenate(points), scale)
    assert len(found) > 4 and max(found) < 0.05 * scale
    # It has tidied its feet.
    stance = [who.pose.node(f"{side}_foot").position for side in ("left", "right")]
    assert stance == near([(0.09, 0, 0.072), (-0.09, 0, 0.072)], 0.065)


@pytest.mark.parametrize("name", ["deck", "uphill", "downhill"])
def test_feet_stay_on_moving_and_sloping_ground(name):
    slab = box(40, 40, 1, position=[0, 0, -0.5])
    floors = {
        "deck": driven("ground", slab, lambda t: ((2 * t, 0, 0.3 * t), about_z(0.4 * t))),
        "uphill": fixed("ground", slab, rotation_euler=(-20, 0, 0)),
        "downhill": fixed("ground", slab, rotation_euler=(20, 0, 0)),
    }
    world, who = walker(floors[name])
    ankles(world, 0.6)
    who.walk((0, -1.4, 0))
    points = ankles(world, 3)
    assert len(slides(points)) >= 6 and max(slides(points)) < 0.03
    assert points[..., 2].min() > 0.072 - 0.015


@pytest.mark.parametrize(
    ("speed", "swing"), [(0, 0), (1.0, 0.36), (1.8, 0.36), (2.6, 1.05), (5, 1.05)]
)
def test_the_clip_is_chosen_by_speed(speed, swing):
    world, who = walker()
    who.walk((0, -speed, 0))
    ankles(world, 0.6)
    swings = [ankles(world, 1 / 60) is None or angle(who, "left_upper_arm") for _ in range(70)]
    assert max(swings) == near(swing, 0.02)


def test_at_its_own_speed_a_walk_keeps_its_own_time():
    world, who = walker()
    who.walk((0, -1.2, 0))
    ankles(world, 1)
    before = who.local_pose()[0]
    ankles(world, 1)
    assert all(
        degrees_between(who.local_pose()[0][k].rotation, before[k].rotation) < 1 for k in before
    )


@pytest.mark.parametrize("velocity", [(0, 1, 0), (0.8, 0, 0)])
def test_it_steps_backward_and_sideways(velocity):
    world, who = walker()
    who.look((0, -1, 0))
    who.walk(velocity)
    found = slides(ankles(world, 3))
    assert len(found) > 4 and max(found) < 0.03


def test_fall_plays_in_the_air_and_idle_by_time():
    world, who = walker()
    ankles(world, 0.5)
    assert angle(who, "head") == near(0.2, 1e-3)
    who.jump()
    ankles(world, 0.4)
    assert angle(who, "left_upper_arm") == near(-2.5)
    ankles(world, 2.6)
    assert (angle(who, "left_upper_arm"), angle(who, "head")) == near((0, -0.2), 1e-3)


@pytest.mark.parametrize("gait", [False, True])
def test_a_state_with_no_clip_is_left_to_our_gait(gait):
    world, who = walker(clips={"walk": CLIPS["walk"]}, gait=gait)
    who.walk((0, -1.2, 0))
    ankles(world, 1)
    assert "head" in who.local_pose()[0]
    who.walk((0, 0, 0))
    ankles(world, 1)
    assert bool(who.local_pose()[0]) == gait


def chair(world, **fields):
    world.add_body(
        fixed("chair", box(0.5, 0.45, 0.45, position=(0, -0.1, -0.225)), position=(0, 2, 0.45))
    )
    return world.add_seat({"name": "seat", "body": "chair", **fields})


@pytest.mark.parametrize("pin", [(0.2, -0.3, 0.3), (0.2, -0.5, 0.5)])
@pytest.mark.parametrize("sway", [0, 1])
def test_a_sit_clip_is_brought_onto_the_seat_and_pins_hold(pin, sway):
    filters = [{"node": "left_hand", "filters": [{"type": "pin", "place": {"position": pin}}]}]
    (world, who), (plain_world, plain) = walker(sway=sway), walker(clips={})
    for each in (world, plain_world):
        chair(each, filters=filters).enter("a")
    for tick in range(1, 130):
        world.step()
        assert who.node("left_hip") == near(plain.node("left_hip"), 1e-3)
        assert who.node("left_hand") == near(np.add(pin, (0, 2, 0.45)), 2e-3)
        assert angle(who, "right_upper_arm") == near(seated(tick / 120)["right_upper_arm"], 2e-3)
    assert told(world) == []


def getting_in_and_out(clips):
    """The pelvis and the left elbow's bend, at each tick in the middle of each way."""
    world, who = walker(clips=clips)
    chair(world).enter(who, approach=True)
    path, bends = [], []
    for tick in range(480):
        if tick == 300:
            who.detach(step_out=True)
        world.step()
        passage = who.attachment and who.attachment.passage
        if passage and 0.5 < passage.progress(world.time) < 0.7:
            path.append(tf.lerp(who.node("left_hip"), who.node("right_hip"), 0.5))
            bends.append(angle(who, "left_forearm"))
    assert not who.is_attached
    return path, np.array(bends)


def test_enter_and_leave_move_the_limbs_along_our_path():
    (path, bends), (our_path, our_bends) = map(getting_in_and_out, (CLIPS, {"sit": CLIPS["sit"]}))
    assert len(path) > 20 and path == near(our_path)
    assert np.abs(bends + 2).max() < 1e-3 < np.abs(our_bends + 2).min()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda channels: channels.pop(0), 'one with the key "torso"'),
        (lambda channels: channels.pop(), 'one with the key "right_hand"'),
        (lambda channels: channels[1].update(key="spin"), 'did you mean "spine"'),
        (lambda channels: channels[1]["moves"].pop(), "1 or 61 rows"),
        (lambda channels: channels[1].update(moves=[[0] * 7]), "isn't near zero"),
        (lambda channels: channels.append(channels[0]), "a different key"),
    ],
)
def test_a_broken_clip_is_refused(change, message):
    broken = clip(stepping(1))
    change(broken["channels"])
    with pytest.raises(InvalidValueError, match=f'character "a": clips: walk: .*{message}'):
        CharacterSettings(name="a", clips={"walk": broken})


def test_a_list_beyond_its_limit_is_refused_before_it_is_read():
    with pytest.raises(InvalidValueError, match="10,001 items, and the limit is 10,000"):
        Clip.from_dict({"duration": 1, "channels": [None] * 10_001})
