import numpy as np
import pytest
from builders import degrees_between, near
from hypothesis import given
from hypothesis import strategies as st

from hitchpoint.core.math import arrays
from hitchpoint.core.math import transform as tf

eulers = st.tuples(*[st.floats(-180, 180)] * 3)


def test_euler_turns_about_x_then_y_then_z():
    assert near((0, 0, 1)) == tf.rotate(tf.from_euler((90, 0, 90)), (0, 1, 0))
    assert near((0, 1, 0)) == tf.rotate(tf.from_euler((90, 0, 90)), (1, 0, 0))


@pytest.mark.parametrize("order", ["XYZ", "ZXY"])
@given(euler=eulers | st.sampled_from([(10, 90, 20), (90, 10, 20), (-90, 0, 45)]))
def test_euler_angles_rebuild_the_rotation(order, euler):
    rotation, rebuilt = tf.from_euler(euler), tf.NO_ROTATION
    angles = tf.to_euler(rotation, order)
    for axis in map("XYZ".index, order):
        rebuilt = tf.multiply(tf.from_euler(np.eye(3)[axis] * angles[axis]), rebuilt)
    assert degrees_between(rebuilt, rotation) < 1e-3


@given(eulers, eulers)
def test_arrays_agree_with_single_values(a, b):
    a, b = tf.from_euler(a), tf.from_euler(b)
    assert arrays.multiply(np.array(a), np.array(b)) == near(tf.multiply(a, b))
    assert arrays.to_matrix(np.array(a)) @ (1, 2, 3) == near(tf.rotate(a, (1, 2, 3)))
    assert degrees_between(arrays.from_matrix(arrays.to_matrix(np.array(a))), a) < 1e-4


@given(eulers)
def test_a_pose_undoes_its_inverse(euler):
    pose = tf.Pose((1, 2, 3), tf.from_euler(euler))
    assert near((4, 5, 6)) == (pose.inverse() @ pose).point((4, 5, 6))
