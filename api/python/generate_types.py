"""generate_types.py OPENAPI: prints voxeld/api.py, the schemas of the API as Python types."""

import json
import keyword
import re
import sys
from typing import Any

import yaml

Schema = dict[str, Any]
Fields = dict[str, tuple[Schema, bool]]  # By name, each field's schema and whether it is required.

HEAD = '''"""The API's JSON as types. `make python-types` writes this from openapi.yaml, which explains them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from numpy.typing import NDArray
'''

SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
ALSO_ARRAYS = {"Position", "Point", "ChunkPosition", "Node"}

# Each of these gets a type for its optional parameters and fields, which its method takes as keyword arguments.
# Those listed are left out, as the method has its own argument for them.
OPTIONS: dict[str, list[str]] = {
    "addBlock": [],
    "castRays": [],
    "createWorld": [],
    "edit": [],
    "getChanges": ["from", "to"],
    "getPicture": ["min", "max"],
    "importFile": [],
    "listCommits": ["limit"],
    "merge": [],
    "putRegion": [],
    "revert": [],
    "setVoxel": ["block"],
    "sweepBoxes": [],
    "updateBlock": [],
    "updateWorld": [],
}


def capital(name: str) -> str:
    return name[0].upper() + name[1:]


class Module:
    """Collects definitions, each after those that it uses."""

    def __init__(self, description: Schema) -> None:
        self.description = description
        self.definitions: dict[str, str] = {}

    def resolve(self, item: Schema) -> Schema:
        if "$ref" not in item:
            return item
        _, _, section, name = item["$ref"].split("/")
        return self.resolve(self.description["components"][section][name])

    def fields(self, schema: Schema) -> Fields:
        schema = self.resolve(schema)
        fields = {name: field for part in schema.get("allOf", []) for name, field in self.fields(part).items()}
        required = schema.get("required", [])
        return fields | {name: (field, name in required) for name, field in schema.get("properties", {}).items()}

    def type_of(self, schema: Schema, name: str) -> str:
        """`name` is what to call the schema if it needs a class."""
        if "$ref" in schema:
            return self.define(schema["$ref"].split("/")[-1])
        if "const" in schema or "enum" in schema:
            values = schema.get("enum") or [schema["const"]]
            return f"Literal[{', '.join(json.dumps(v) if isinstance(v, str) else str(v) for v in values)}]"
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            return " | ".join(self.type_of(choice, f"{name}{n}") for n, choice in enumerate(choices, 1))
        if fields := self.fields(schema):
            return self.define_class(name, fields)
        match schema.get("type"):
            case None:
                return "Any"
            case "array":
                return f"Sequence[{self.type_of(schema.get('items') or schema['prefixItems'][0], name + 'Item')}]"
            case "object":
                return f"Mapping[str, {self.type_of(schema.get('additionalProperties') or {}, name + 'Value')}]"
            case list(kinds):
                return " | ".join(self.type_of(schema | {"type": kind}, name) for kind in kinds)
        return SCALARS[schema["type"]]

    def define(self, name: str) -> str:
        """Gives the way to spell a named schema. Plain numbers and strings get no name of their own."""
        spelling = self.type_of(self.description["components"]["schemas"][name], name)
        if spelling in (name, "Any", *SCALARS.values()):
            return spelling
        if name in ALSO_ARRAYS:
            spelling = "Sequence[float] | NDArray[Any]" if name == "Point" else "Sequence[int] | NDArray[Any]"
        line = f"{name}: TypeAlias = {spelling}"
        if len(line) > 120 and spelling.startswith("Literal["):
            line = line.replace("[", "[\n    ").replace(", ", ",\n    ").replace("]", ",\n]")
        elif len(line) > 120:
            line = line.replace("= ", "= (\n    ").replace(" | ", "\n    | ") + "\n)"
        self.definitions[name] = line
        return name

    def define_class(self, name: str, fields: Fields) -> str:
        types = {}
        for key, (schema, required) in fields.items():
            spelling = self.type_of(schema, name + key.title().replace("_", ""))
            types[key] = spelling if required else f"NotRequired[{spelling}]"
        if all(key.isidentifier() and not keyword.iskeyword(key) for key in types):
            lines = [f"class {name}(TypedDict):", *(f"    {key}: {value}" for key, value in types.items())]
        else:
            lines = [f'{name} = TypedDict("{name}", {{', *(f'    "{k}": {v},' for k, v in types.items()), "})"]
        self.definitions[name] = "\n\n" + "\n".join(lines) + "\n\n"
        return name

    def define_options(self, name: str, fields: Fields, left_out: list[str]) -> None:
        optional = {key: field for key, field in fields.items() if not field[1] and key not in left_out}
        self.define_class(name, {key + "_" * keyword.iskeyword(key): field for key, field in optional.items()})

    def inputs(self, operation: Schema) -> Fields:
        parameters = map(self.resolve, operation.get("parameters", []))
        fields = {p["name"].lower().replace("-", "_"): (p["schema"], p.get("required", False)) for p in parameters}
        body = operation.get("requestBody", {}).get("content", {}).get("application/json")
        return (self.fields(body["schema"]) if body else {}) | fields


def generate(description: Schema) -> str:
    module = Module(description)
    schemas = description["components"]["schemas"]
    for name in schemas:
        module.define(name)
    for path in description["paths"].values():
        for operation in path.values():
            if isinstance(operation, dict) and (name := operation["operationId"]) in OPTIONS:
                module.define_options(f"{capital(name)}Options", module.inputs(operation), OPTIONS[name])
    module.define_options("SubscribeOptions", module.fields(schemas["SubscribeMessage"]), ["id", "min", "max"])
    text = "\n".join([HEAD, *module.definitions.values()])
    return re.sub(r"\n{4,}", "\n\n\n", text).strip()


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        print(generate(yaml.load(file, yaml.CSafeLoader)))
