"""What the built zips hold."""

import email
import hashlib
import subprocess
import sys
import zipfile

import extension

# Of the words of the licence as the Apache Software Foundation publishes it.
APACHE_2 = "0ffddef9e48f8a09aed5caf2d44f7ba1c1be2d9b8e0a6f693b1635b2d5566645"


def test_each_zip_has_its_own_wheel_and_nothing_but_the_extension(zips):
    tags = {"linux_x64": "manylinux", "macos_arm64": "macosx", "windows_x64": "win_amd64"}
    assert len(zips) == len(tags)
    for path in zips:
        names = zipfile.ZipFile(path).namelist()
        [wheel] = [name for name in names if name.endswith(".whl")]
        assert tags[path.stem.split("-")[-1]] in wheel
        assert {name.split("/")[0] for name in names} == {*extension.SHIPPED, "wheels"}


def test_each_zip_has_the_text_of_its_wheels_licence(zips):
    for path in zips:
        archive = zipfile.ZipFile(path)
        [name] = [name for name in archive.namelist() if name.endswith(".whl")]
        wheel = zipfile.ZipFile(archive.open(name))
        [listing] = [name for name in wheel.namelist() if name.endswith("/METADATA")]
        metadata = email.message_from_bytes(wheel.read(listing))
        text = archive.read(f"licenses/{metadata['Name']}-{metadata['License']}.txt")
        assert hashlib.sha256(b" ".join(text.split())).hexdigest() == APACHE_2


def test_the_zip_brings_its_own_engine(zips, tmp_path):
    code = """if True:
        import os, sys, pathlib, numpy, extension
        bpy = extension.install(pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]))
        assert "rapier3d" not in sys.modules
        sys.path.remove(os.path.dirname(sys.modules["numpy"].__path__[0]))
        bpy.ops.hitchpoint.make_body()
        bpy.ops.hitchpoint.bake()
        print("OURS", pathlib.Path(sys.modules["rapier3d"].__file__).is_relative_to(sys.argv[1]))
        sys.stdout.flush()
        os._exit(0)"""
    command = [sys.executable, "-c", code, tmp_path, extension.zip_for_this_platform(zips)]
    assert b"OURS True" in subprocess.check_output(command, cwd=extension.ROOT / "tools")
