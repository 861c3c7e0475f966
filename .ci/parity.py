"""Fails if a public Rust method has no counterpart in C or in Python, and no reason to lack one.

Usage: parity.py DOCS, where DOCS is the `jostle` folder that `cargo doc` wrote.

A counterpart has the method's name, perhaps without `set_` or `is_`, in one of the places that its type maps to. The
header and the stubs are read here; other checks hold them to the libraries.
"""

import ast
import re
import sys
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).parent.parent

# For each Rust type: the prefixes of C's functions and its structs, and then Python's classes and lists of properties.
PLACES = {
    "World": ("jostle_world_", "World"),
    "Worlds": ("jostle_worlds_", "Worlds"),
    "BodyRef": ("jostle_body_ JostleBodyState", "_Body World"),
    "BodyMut": ("jostle_body_", "_Property World"),
    "PartRef": ("JostlePart", "_Part"),
    "Convex": ("JostleConvex", "_Piece"),
    "JointRef": ("jostle_joint_ JostleJointState", "_Joint"),
    "JointMut": ("jostle_joint_", "_JointProperty"),
    "Settings": ("JostleSettings JostleSettingsOptions jostle_world_", "_Settings World"),
    "Body": ("JostleBody JostleBodyOptions JOSTLE_", "_BodyFields _Kind"),
    "Part": ("JostlePart JostleShape", "_PartFields"),
    "Shape": ("JOSTLE_", "Shape"),
    "Material": ("JostlePart", "_PartFields"),
    "Filter": ("JostlePart", "_PartFields"),
    "PairMaterial": ("JostlePairMaterial", "_PairFields"),
    "Fill": ("JostleFill", "_FillFields"),
    "Drive": ("JOSTLE_", "_DriveKind"),
    "Joint": ("JostleJoint JostleJointOptions JOSTLE_", "_JointFields _JointKind"),
    "QueryFilter": ("JostleQueryFilter", "_Filter"),
    "Slide": ("JostleSlide", "_Slide"),
    "Step": ("jostle_world_", "_Step"),
}

# Counterparts under another name, in C and in Python. A `Place.name` lies outside the type's own places.
RENAMED = {
    "World.add_many": ("add", None),
    "World.body_mut": ("jostle_body_.wake", "edit"),
    "World.joint_mut": ("jostle_joint_.set_motor", "edit_joint"),
    "World.cast_ray": (None, "cast_rays"),
    "World.snapshot_into": (None, "snapshot"),
    "World.to_scene": ("to_json", "to_json"),
    "Worlds.as_slice": ("get", "__getitem__"),
    "Worlds.as_mut_slice": ("set", "__setitem__"),
    "Worlds.step_many": (None, "step"),
    "Worlds.snapshot_into": (None, "snapshot"),
    "BodyRef.id": ("jostle_world_.bodies", "handle"),
    "BodyMut.set_material": ("set_friction", "friction"),
    "BodyMut.set_filter": ("set_mask", None),
    "BodyMut.set_pose": (None, "write_poses"),
    "BodyMut.set_velocity": (None, "write_velocities"),
    "BodyMut.apply_force": (None, "apply_forces"),
    "PartRef.id": ("jostle_body_.parts", "part"),
    "PartRef.definition": ("jostle_world_.part", "shape"),
    "PartRef.pieces": ("JostleConvex.part", None),
    "Convex.vertices": ("jostle_body_.vertices", None),
    "Convex.material": ("friction", "_Part.friction"),
    "Convex.filter": ("mask", "_Part.mask"),
    "JointRef.definition": (None, "World.joint_definition"),
    "JointMut.set_motor_speed": (None, "World.set_motor_speeds"),
    "JointMut.set_break": (None, "break_force"),
    "Body.at": ("position", "position"),
    "Body.fixed": ("static", "static"),
    "Body.material": ("friction", "friction"),
    "Body.filter": ("mask", "mask"),
    "Part.at": ("position", "position"),
    "Shape.segment": ("chain", None),
    "Material.id": ("material_id", "material_id"),
    "Joint.distance_of": ("length", "length"),
    "Joint.target_at": ("anchor_b", "target"),
    "Joint.gear": (None, "World.couple"),
    "Joint.motor": ("has_motor", None),
    "Joint.spring": ("has_spring", None),
    "Spring.target": ("JostleJointOptions.spring_target", "_JointFields.spring"),
    "QueryFilter.category": ("ignored_masks", None),
    "QueryFilter.mask": ("ignored_categories", None),
    "QueryFilter.ignore": ("ignored_body", None),
    "Slide.filter": ("JostleQueryFilter.sensors", "sensors"),
    "Ray.filter": ("JostleRay.sensors", "_Filter.sensors"),
    "Step.stages": ("stage_times", None),
    "Error.kind": ("JOSTLE_.invalid", "Error.kind"),
    "Error.place": ("jostle_error_.message", "Error.place"),
}

# The methods that have none, the languages that lack them, and why.
EXCEPTIONS = [
    ("*.new", "C Python", "each language makes its values in its own way"),
    ("*Id.*", "C Python", "a handle is a plain number there"),
    ("Scene.*", "C Python", "a scene is its JSON text there: `from_json`, `to_json` and `builtin`"),
    ("Neighbours.*", "C Python", "the answer is a flat array there"),
    ("Energy.total", "C Python", "it is the sum of three fields"),
    ("Error.reason", "C Python", "the message holds it"),
    ("Error.line", "C Python", "the message holds it"),
    ("VectorWidth.*", "C Python", "`set_vector_width` refuses a width that the CPU lacks"),
    ("*.lend_threads", "Python", "a job would have to wait for the GIL"),
]


def rust_methods(docs: Path) -> list[str]:
    methods = []
    for page in sorted([*docs.glob("struct.*.html"), *docs.glob("enum.*.html")]):
        own = re.split(r'id="(?:trait|synthetic|blanket)-implementations', page.read_text())[0]
        methods += [f"{page.name.split('.')[1]}.{name}" for name in re.findall(r'<section id="method\.(\w+)"', own)]
    return methods


def c_names() -> dict[str, set[str]]:
    header = re.sub(r"//.*", "", (ROOT / "bindings/c/include/jostle.h").read_text())
    names: dict[str, set[str]] = defaultdict(set)
    for prefix, name in re.findall(r"\b(jostle_[a-z]+_)(\w+)\(", header) + re.findall(r"\b(JOSTLE_)(\w+)", header):
        names[prefix].add(name.lower())
    for struct, fields in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.DOTALL):
        names[struct].update(re.findall(r"(\w+)(?:\[\d+\])*;", fields))
    return names


def python_names() -> dict[str, set[str]]:
    names: dict[str, set[str]] = defaultdict(set)
    for node in ast.parse((ROOT / "bindings/python/package/jostle/_native.pyi").read_text()).body:
        if isinstance(node, ast.ClassDef):
            own = {member.name for member in node.body if isinstance(member, ast.FunctionDef)}
            own |= {ast.unparse(member.target) for member in node.body if isinstance(member, ast.AnnAssign)}
            names[node.name] = own.union(*(names[ast.unparse(base)] for base in node.bases))
        elif isinstance(node, ast.AnnAssign):
            names[ast.unparse(node.target)] = set(re.findall(r"'(\w+)'", ast.unparse(node)))
    return names


def has_counterpart(method: str, column: int, names: dict[str, set[str]]) -> bool:
    owner, name = method.split(".")
    place, _, name = (RENAMED.get(method, (None, None))[column] or name).rpartition(".")
    places = [place] if place else PLACES.get(owner, ("", ""))[column].split()
    spellings = {name, re.sub("^(set|is)_", "", name), f"set_{name}" if owner == "Settings" else name}
    return any(spellings & names[place] for place in places)


def faults(methods: list[str]) -> list[str]:
    found = [f"{method} is listed as renamed, and is no method" for method in RENAMED if method not in methods]
    unused = {pattern for pattern, _, _ in EXCEPTIONS}
    for column, (language, names) in enumerate([("C", c_names()), ("Python", python_names())]):
        for method in (method for method in methods if not has_counterpart(method, column, names)):
            excuses = {
                pattern for pattern, lacking, _ in EXCEPTIONS if fnmatchcase(method, pattern) and language in lacking
            }
            found += [] if excuses else [f"{method} has no counterpart in {language}"]
            unused -= excuses
    return found + [f"the exception {pattern} excuses nothing" for pattern in sorted(unused)]


if __name__ == "__main__":
    public = rust_methods(Path(sys.argv[1]))
    print(f"{len(public)} public methods")
    sys.exit("\n".join(faults(public)) or 0)
