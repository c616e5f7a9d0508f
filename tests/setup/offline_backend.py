"""A build backend with no requirements, so that pip installs a checkout without an index."""

import zipfile
from pathlib import Path

INFO = "gitreview-1.dist-info/"
FILES = {
    "METADATA": "Metadata-Version: 2.1\nName: gitreview\nVersion: 1\n",
    "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "entry_points.txt": "[console_scripts]\nadiff = gitreview.__main__:main\n",
}


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    name = "gitreview-1-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for folder in ("gitreview", "schemas", "hooks", "skills"):
            for path in Path(folder).rglob("*"):
                wheel.write(path, path if folder == "gitreview" else "gitreview/bundled" / path)
        for file, text in FILES.items():
            wheel.writestr(INFO + file, text)
        listed = [*wheel.namelist(), INFO + "RECORD"]
        wheel.writestr(INFO + "RECORD", "".join(f"{each},,\n" for each in listed))
    return name
