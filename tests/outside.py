"""Judges that aren't ours: the Khronos validator, the OMI schemas and Godot."""

import json
import os
import shutil
import subprocess

import jsonschema
import pytest
import window
from environment import WORK
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012
from scenes import asset

VALIDATOR = "gltf-validator@2.0.0-dev.3.10"
_VALIDATE = """
const bytes = require("fs").readFileSync(process.argv[1]);
require("gltf-validator").validateBytes(new Uint8Array(bytes), {maxIssues: 0})
  .then(report => console.log(JSON.stringify(report.issues)));
"""


def validator_errors(path):
    folder = WORK / "node"
    if not shutil.which("npm"):
        assert os.name == "nt" or not os.environ.get("CI"), "CI must have Node.js"
        pytest.skip("needs Node.js and npm, for gltf-validator")
    if not (folder / "node_modules" / "gltf-validator").exists():
        folder.mkdir(parents=True, exist_ok=True)
        install = [shutil.which("npm"), "install", "--no-save", "--prefix", folder, VALIDATOR]
        subprocess.run(install, check=True, capture_output=True)
    issues = json.loads(subprocess.check_output(["node", "-e", _VALIDATE, path], cwd=folder))
    return [message for message in issues["messages"] if message["severity"] == 0]


def check_omi(document):
    """Returns how many extensions were checked."""
    folder = asset("omi/schema")

    def load(name):
        path = os.path.join(folder, os.path.basename(name))
        if not os.path.exists(path):  # Core glTF's own, which aren't included.
            return {"type": "integer"} if "glTFid" in name else {}
        with open(path, encoding="utf-8") as file:
            # The joints' schema requires a key from an earlier draft, which OMI's own samples lack.
            return json.loads(file.read().replace('"constraints"', '"physicsJoints"'))

    registry = Registry(retrieve=lambda name: Resource(load(name), DRAFT202012))
    holders = [("glTF", document), *(("node", node) for node in document["nodes"])]
    found = [
        (f"{kind}.{name}", content)
        for kind, each in holders
        for name, content in each.get("extensions", {}).items()
    ]
    for name, content in found:
        jsonschema.Draft202012Validator(load(f"{name}.schema.json"), registry=registry).validate(
            content
        )
    return len(found)


def desktop(program, folder, shell):
    try:
        return window.desktop(program, folder, shell)
    except window.NoWindowError as error:
        pytest.skip(str(error))
