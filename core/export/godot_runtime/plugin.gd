@tool
extends EditorPlugin
## Has every imported scene that carries Hitchpoint's data made to work.

const Conversion := preload("conversion.gd")


class AfterImport:
	extends EditorScenePostImportPlugin

	func _post_process(scene: Node) -> void:
		Conversion.new().convert(scene)


var _after_import := AfterImport.new()


func _enter_tree() -> void:
	add_scene_post_import_plugin(_after_import)


func _exit_tree() -> void:
	remove_scene_post_import_plugin(_after_import)
