"""Materials, as the colours and images of their Principled BSDF."""

from __future__ import annotations

import os

import bpy
from bpy.types import Image, Material
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper, ShaderImageTextureWrapper

from ....core.export.attachments import listed
from ....core.scenario.problems import Problem
from .binary import Long
from .objects import Objects, properties

_CHANNELS = {
    "base_color_texture": "DiffuseColor",
    "normalmap_texture": "NormalMap",
    "emission_color_texture": "EmissiveColor",
    "alpha_texture": "TransparencyFactor",
    "roughness_texture": "ShininessExponent",
    "metallic_texture": "ReflectionFactor",
}
_ENDINGS = {"JPEG": "jpg", "TARGA": "tga", "TARGA_RAW": "tga", "OPEN_EXR": "exr"}


class Materials:
    """Writes each material and image once. An image's file is referred to, and a packed one is embedded."""

    def __init__(self, objects: Objects, folder: str) -> None:
        self._objects, self._folder = objects, folder
        self._materials: dict[Material | None, Long] = {}
        self._images: dict[Image, tuple[Long, str, str] | None] = {}
        self._embedded: set[str] = set()

    def id_of(self, material: Material | None) -> Long:
        """Returns the id of a material, or of the plain one that stands for an empty slot."""
        if material not in self._materials:
            self._materials[material] = self._write(material)
        return self._materials[material]

    def problems(self) -> list[Problem]:
        """Returns a warning if any images have no file."""
        names = [image.name for image, written in self._images.items() if written is None]
        message = (
            f"the FBX leaves out the images {listed(names)}, which have no file; save or pack them"
        )
        return [Problem(names[0], message)] if names else []

    def _write(self, material: Material | None) -> Long:
        number, record = self._objects.new("Material", material.name if material else "Default")
        record.fill(Version=102, ShadingModel="Phong", MultiLayer=0)
        if material is None:
            properties(record, ("DiffuseColor", "Color", 0.8, 0.8, 0.8))
            return number
        shader = PrincipledBSDFWrapper(material, is_readonly=True)  # type: ignore[call-arg]
        shininess = 100 * (1 - shader.roughness) ** 2
        properties(
            record,
            ("DiffuseColor", "Color", *shader.base_color[:3]),
            ("DiffuseFactor", "Number", 1.0),
            ("EmissiveColor", "Color", *shader.emission_color[:3]),
            ("EmissiveFactor", "Number", float(shader.emission_strength)),
            ("TransparentColor", "Color", *[1.0 - shader.alpha] * 3),
            ("TransparencyFactor", "Number", 1.0 - shader.alpha),
            ("Opacity", "Number", float(shader.alpha)),
            ("SpecularFactor", "Number", shader.specular / 2),
            ("Shininess", "Number", shininess),
            ("ShininessExponent", "Number", shininess),
            ("ReflectionFactor", "Number", float(shader.metallic)),
        )
        for socket, channel in _CHANNELS.items():
            if (texture := getattr(shader, socket)) and texture.image:
                self._add_texture(texture, number, channel)
        return number

    def _add_texture(
        self, texture: ShaderImageTextureWrapper, material: Long, channel: str
    ) -> None:
        image = texture.image
        if image not in self._images:
            self._images[image] = self._write_image(image)
        if written := self._images[image]:
            video, path, relative = written
            number, record = self._objects.new("Texture", image.name)
            record.fill(Type="TextureVideoClip", Version=202, TextureName=record.values[1])
            record.fill(Media=f"{image.name}\0\x01Video", FileName=path, RelativeFilename=relative)
            clamps = int(texture.extension != "REPEAT")
            properties(
                record,
                ("WrapModeU", "enum", clamps),
                ("WrapModeV", "enum", clamps),
                ("Translation", "Vector", *texture.translation),
                ("Scaling", "Vector", *(1 / side if side else 1.0 for side in texture.scale)),
                ("UseMaterial", "bool", 1),
            )
            self._objects.connect(video, number)
            self._objects.connect(number, material, channel)

    def _write_image(self, image: Image) -> tuple[Long, str, str] | None:
        """Returns an image's id, its path, and its path from the FBX file; or None if it has no file."""
        if image.packed_file:
            path = relative = self._embedded_name(image)
        else:
            path = os.path.abspath(bpy.path.abspath(image.filepath, library=image.library))
            if not os.path.isfile(path):
                return None
            is_near = (
                os.path.splitdrive(path)[0].lower() == os.path.splitdrive(self._folder)[0].lower()
            )
            relative = os.path.relpath(path, self._folder) if is_near else path
        number, record = self._objects.new("Video", image.name, "Clip")
        properties(record.fill(Type="Clip"), ("Path", "text", path))
        record.fill(UseMipMap=0, Filename=path, RelativeFilename=relative)
        if image.packed_file:
            record.fill(Content=image.packed_file.data)
        return number, path, relative

    def _embedded_name(self, image: Image) -> str:
        """Returns the name of the file that an importer unpacks an image to."""
        stem = bpy.path.clean_name(os.path.splitext(image.name)[0])
        while stem.lower() in self._embedded:
            stem += "_"
        self._embedded.add(stem.lower())
        return f"{stem}.{_ENDINGS.get(image.file_format, image.file_format.lower() or 'png')}"
