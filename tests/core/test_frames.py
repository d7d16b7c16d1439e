from hypothesis import given
from hypothesis import strategies as st

from hitchpoint.core import WorldSettings
from hitchpoint.core.recording.frame_range import FrameRange


@given(st.sampled_from([23.976, 24, 25, 29.97, 60]), st.integers(60, 480), st.integers(0, 50_000))
def test_a_cue_shows_on_its_own_frame(fps, rate, frame):
    frames = FrameRange(0, 50_000, fps)
    tick = WorldSettings(rate=rate).tick_at(frames.time_of(frame))
    assert frames.frame_showing(tick / rate) == frame


def test_what_happens_between_frames_shows_on_the_next_or_else_the_last():
    frames = FrameRange.lasting(1.01, 1, 24)
    assert [frames.frame_showing(time) for time in (0, 0.001, 1 / 24, 1.01)] == [1, 2, 2, 25]
    assert (frames.frames_during(0.01, 0.1), frames.frames_during(0.01, 0.02)) == ((2, 3), (2, 2))
