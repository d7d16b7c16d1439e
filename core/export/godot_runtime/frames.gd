@tool
extends RefCounted
## Transforms, and what the physics engine knows of a body.


## Returns a transform without scale, shear or mirror. It keeps the direction of X, and of Y if it can.
static func rigid(transform: Transform3D) -> Transform3D:
	var x := transform.basis.x.normalized()
	var z := x.cross(transform.basis.y).normalized()
	return Transform3D(x, z.cross(x), z, transform.origin)


## Returns a grabber's transform with X along its aim. A camera looks along its -Z.
static func aim(transform: Transform3D, as_camera: bool) -> Transform3D:
	var axes := transform.basis
	return rigid(Transform3D(-axes.z, axes.y, axes.x, transform.origin) if as_camera else transform)


static func of(node: Node3D) -> Transform3D:
	return rigid(node.global_transform)


## Returns a node's transform on the root of a scene that isn't in a tree, and so has no global ones.
static func under(root: Node, node: Node) -> Transform3D:
	if node == root or not node is Node3D:
		return Transform3D.IDENTITY
	return under(root, node.get_parent()) * (node as Node3D).transform


## Returns the axis of the shortest turn from one basis to another, as long as its angle in radians.
static func turn_between(from: Basis, to: Basis) -> Vector3:
	var turn := (to * from.transposed()).get_rotation_quaternion()
	var axis := Vector3(turn.x, turn.y, turn.z) * (-1.0 if turn.w < 0.0 else 1.0)
	return axis.normalized() * 2.0 * atan2(axis.length(), absf(turn.w))


## Returns how far a basis is turned about Z, in radians, leaving aside any lean.
static func twist(basis: Basis) -> float:
	var turn := basis.get_rotation_quaternion()
	return wrapf(2.0 * atan2(turn.z, turn.w), -PI, PI)


## Returns the body that a node is fixed to, or null if there is none or a bone comes between.
static func body_of(node: Node) -> PhysicsBody3D:
	while node and not node is PhysicsBody3D and not node is BoneAttachment3D:
		node = node.get_parent()
	return node as PhysicsBody3D


static func is_dynamic(body: Object) -> bool:
	return body is RigidBody3D and not (body as RigidBody3D).freeze


static func state(body: PhysicsBody3D) -> PhysicsDirectBodyState3D:
	return PhysicsServer3D.body_get_direct_state(body.get_rid())


static func centre(body: PhysicsBody3D) -> Vector3:
	var now := state(body)
	return now.transform.origin + now.center_of_mass


static func velocity_at(body: PhysicsBody3D, point: Vector3) -> Vector3:
	var now := state(body)
	return now.get_velocity_at_local_position(point - now.transform.origin)


## Returns the angular momentum, about its centre of mass, that a spin would give a body.
static func momentum_of_spin(body: PhysicsBody3D, spin: Vector3) -> Vector3:
	var now := state(body)
	var along := spin * now.principal_inertia_axes
	for axis in 3:
		along[axis] = along[axis] / now.inverse_inertia[axis] if now.inverse_inertia[axis] else 0.0
	return now.principal_inertia_axes * along


static func mass_of(bodies: Array[RigidBody3D]) -> float:
	var total := 0.0
	for body in bodies:
		total += body.mass
	return total


## Returns the moment of inertia of some bodies about a line, in kg·m².
static func inertia_about(bodies: Array[RigidBody3D], point: Vector3, axis: Vector3) -> float:
	var total := 0.0
	for body in bodies:
		total += momentum_of_spin(body, axis).dot(axis)
		total += body.mass * (centre(body) - point).cross(axis).length_squared()
	return total


## Returns the box round a body's shapes, in its unscaled frame.
static func bounds(body: Node3D) -> AABB:
	var box := AABB()
	for child in body.get_children():
		var collider := child as CollisionShape3D
		if collider and collider.shape and not collider.disabled:
			var local := of(body).inverse() * collider.global_transform
			var piece := local * collider.shape.get_debug_mesh().get_aabb()
			box = box.merge(piece) if box.has_surface() else piece
	return box
