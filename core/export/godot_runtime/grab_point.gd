class_name HitchpointGrabPoint3D
extends "grab_point_settings.gd"
## A place on a body where a grabber takes hold, coming along its +X.

signal grabbed(grabber: HitchpointGrabber3D)
signal released(grabber: HitchpointGrabber3D)
