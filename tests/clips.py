"""Clips of the usual figure whose speed is known, for core and as actions."""

import math

import numpy as np

from hitchpoint.core.scenario.clips import SEGMENTS

HEIGHT = 1.8
THIGH, SHIN, CROUCH = 0.24 * HEIGHT, 0.245 * HEIGHT, 0.1


def leg(phase, stride, duty):
    """The angles about X of the thigh, shin and foot. The foot is down for `duty` of a cycle."""
    phase %= 1
    reach, swing = stride * duty, (phase - duty) / (1 - duty)
    back = reach * (phase / duty - 0.5 if phase < duty else math.cos(math.pi * swing) / 2)
    drop = THIGH + SHIN - CROUCH - (0.14 * math.sin(math.pi * swing) if phase > duty else 0)
    span = math.hypot(back, drop)
    hip, knee = (
        math.acos((span**2 + a * a - b * b) / (2 * span * a))
        for a, b in ((THIGH, SHIN), (SHIN, THIGH))
    )
    thigh = math.atan2(back, drop) - hip
    return thigh, hip + knee, -thigh - hip - knee


def stepping(speed, duration=1.0, duty=0.6, start=0.0):
    """Gives each segment's angle at a fraction of a cycle."""

    def angles(fraction):
        found = {"head": 0.2 * math.sin(math.tau * fraction)}
        for side, late in (("left", start), ("right", start + 0.5)):
            turns = leg(fraction + late, speed * duration, duty) if speed else leg(0, 0, duty)
            found |= {
                f"{side}_{p}": a for p, a in zip(("thigh", "shin", "foot"), turns, strict=True)
            }
            found[f"{side}_upper_arm"] = -0.3 * speed * math.cos(math.tau * (fraction + late))
        return found

    return angles


def seated(fraction):
    legs = {"thigh": -math.pi / 2, "shin": math.pi / 2}
    found = {f"{side}_{part}": a for side in ("left", "right") for part, a in legs.items()}
    wave = math.sin(math.tau * fraction)
    return found | {"spine": -0.3 + 0.1 * wave, "right_upper_arm": -2 + 0.3 * wave}


def sitting_down(fraction):
    return {part: angle * fraction for part, angle in seated(0).items()} | {"left_forearm": -2}


def clip(angles, duration=1.0, shift=(0, 0, -CROUCH), count=61):
    rows = [angles(fraction) for fraction in np.linspace(0, 1, count)]

    def moves(key):
        halves = [row.get(key, 0) / 2 for row in rows]
        at = shift if key == "torso" else (0, 0, 0)
        return [(*at, math.sin(half), 0, 0, math.cos(half)) for half in halves]

    return {"duration": duration, "channels": [{"key": k, "moves": moves(k)} for k in SEGMENTS]}


def all_clips():
    return {
        "idle": clip(stepping(0), 2.0),
        "walk": clip(stepping(1.2)),
        "run": clip(stepping(3.5, 0.6, 0.3, start=0.37), 0.6),
        "fall": clip(lambda f: {"left_upper_arm": -2.5, "right_upper_arm": -2.5}, 0, count=1),
        "sit": clip(seated, 2.0, shift=(0.3, 0.5, -0.4)),
        "enter": clip(sitting_down, shift=(0, 0, 0)),
        "leave": clip(lambda fraction: sitting_down(1 - fraction), shift=(0, 0, 0)),
    }
