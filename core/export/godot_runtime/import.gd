@tool
extends EditorScenePostImport
## Does the plugin's work for one model. An editor that was open during the first export hasn't
## loaded the plugin yet.

const Conversion := preload("conversion.gd")


func _post_import(scene: Node) -> Object:
	Conversion.new().convert(scene)
	return scene
