"""Packs the C library as one ZIP for the Arduino IDE, PlatformIO and ESP-IDF.

    python tools/pack_library.py [FOLDER]

The manifests are written here from library.json and NMI_VERSION, so no second version number is kept by hand.
"""

import io
import json
import re
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from nibblemi.support.saving import save

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = ROOT / "firmware/lib/nibblemi"


def manifests(version: str) -> dict[str, str]:
    about = json.loads((LIBRARY / "library.json").read_text())
    arduino = {
        "name": about["name"],
        "version": version,
        "author": "nibblemi",
        "maintainer": "nibblemi",
        "sentence": about["description"],
        "paragraph": "",
        "category": "Data Processing",
        "url": "",
        "architectures": "*",
        "includes": about["headers"][0],
    }
    return {
        "library.json": json.dumps(about | {"version": version}, indent=2) + "\n",
        "library.properties": "".join(f"{key}={value}\n" for key, value in arduino.items()),
        "idf_component.yml": f'version: "{version}"\ndescription: "{about["description"]}"\nlicense: MIT\n',
    }


def pack(folder: Path) -> Path:
    version = re.findall(r'#define NMI_VERSION "(.+)"', (LIBRARY / "src/nibblemi.h").read_text())[0]
    paths = {path.relative_to(LIBRARY).as_posix(): path for path in sorted(LIBRARY.rglob("*")) if path.is_file()}
    files = {name: path.read_bytes() for name, path in paths.items() if not re.search(r"(^|/)(\.|__pycache__)", name)}
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, data in {**files, **manifests(version), "LICENSE": (ROOT / "LICENSE").read_text()}.items():
            archive.writestr(f"nibblemi/{name}", data)
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"nibblemi-{version}.zip"
    save(target, content.getvalue())
    return target


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
