"""validate.py SCHEMA COMMAND < JSON: fails unless it fits, and the schema knows its every key."""
import json
import sys

import jsonschema


def close(part):
    if isinstance(part, dict):
        for inner in part.values():
            close(inner)
        if "required" in part:
            part["additionalProperties"] = False
    elif isinstance(part, list):
        for inner in part:
            close(inner)


with open(sys.argv[1], encoding="utf-8") as file:
    schema = json.load(file)
output = json.load(sys.stdin)
jsonschema.validate(output, schema)
close(schema)
jsonschema.validate(output, {"$defs": schema["$defs"], "$ref": f"#/$defs/{sys.argv[2]}"})
