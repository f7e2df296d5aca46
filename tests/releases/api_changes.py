"""Finds what would break a client that was written against an earlier OpenAPI document.

More routes, optional inputs, keys in answers and values of an answer's enumerations break nothing.
"""

import math
import re
from functools import reduce

_METHODS = ("get", "post", "put", "patch", "delete")
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_EXACT = ("pattern", "format", "multipleOf", "uniqueItems", "propertyNames")


def breaking_changes(old, new):
    current, found = _operations(new), []
    for key, (name, before) in _operations(old).items():
        if key not in current:
            found.append(f"{name}: the route is gone")
        else:
            found += [f"{name}: {change}" for change in _Comparison(old, new).operation(before, current[key][1])]
    return list(dict.fromkeys(found))


def _operations(document):
    """A client does not see what a part of the path is called."""
    found = {}
    for path, item in document["paths"].items():
        parts = re.findall(r"\{(\w+)\}", path)
        for method in item.keys() & _METHODS:
            parameters = {
                (
                    f"path part {parts.index(each['name']) + 1}"
                    if each["in"] == "path"
                    else f"{each['in']} {each['name']}"
                ): each
                for each in item[method].get("parameters", [])
            }
            operation = item[method] | {"parameters": parameters}
            found[method, re.sub(r"\{\w+\}", "{}", path)] = f"{method.upper()} {path}", operation
    return found


class _Comparison:
    def __init__(self, old, new):
        self.old, self.new, self.under_way = old, new, set()

    def operation(self, old, new):
        for name, parameter in old["parameters"].items():
            if name in new["parameters"]:
                yield from self.schema(parameter["schema"], new["parameters"][name]["schema"], name, is_input=True)
            else:
                yield f"{name} is gone"
        for name, parameter in new["parameters"].items():
            if parameter.get("required") and not old["parameters"].get(name, {}).get("required"):
                yield f"{name} is now required"
        old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
        if new_body.get("required") and not old_body.get("required"):
            yield "body is now required"
        yield from self.content(old_body, new_body, "body", is_input=True)
        for status, answer in old["responses"].items():
            if status in new["responses"]:
                yield from self.content(answer, new["responses"][status], f"answer {status}", is_input=False)
            elif status.startswith("2"):
                yield f"answer {status} is gone"

    def content(self, old, new, where, is_input):
        for media, before in old.get("content", {}).items():
            if (after := new.get("content", {}).get(media)) is None:
                yield f"{where} as {media} is gone"
                continue
            schemas = before.get("schema", {}), after.get("schema", {})
            # A schema that is written into its route brings its own definitions.
            self.old, self.new = (
                document | {"$defs": schema.get("$defs", {})}
                for document, schema in zip((self.old, self.new), schemas, strict=True)
            )
            yield from self.schema(*schemas, where, is_input)

    def schema(self, old, new, where, is_input):
        """Whatever the sender may send, the receiver must take. An old client sends inputs, a new server answers."""
        if (pair := (id(old), id(new))) in self.under_way:
            return []
        self.under_way.add(pair)
        found, olds, news = [], _variants(old, self.old), _variants(new, self.new)
        if is_input and "default" in old and old["default"] != new.get("default", old["default"]):
            found.append(f"{where} has another default")
        for sent in olds if is_input else news:
            takers = [each for each in (news if is_input else olds) if _takes_type(each, sent)]
            attempts = [
                list(self.same_type(*((sent, each) if is_input else (each, sent)), where, is_input)) for each in takers
            ]
            kind = sent.get("type", "anything")
            refusal = f"{where} no longer takes {kind}" if is_input else f"{where} may now be {kind}"
            found += min(attempts, key=len, default=[refusal])
        self.under_way.remove(pair)
        return found

    def same_type(self, old, new, where, is_input):
        if is_input:
            yield from (f"{where} is narrower: {key}" for key in _narrowed(old, new))
        elif "format" in old and old["format"] != new.get("format"):
            yield f"{where} has another format"
        properties = new.get("properties", {})
        for name, before in old.get("properties", {}).items():
            if name in properties:
                yield from self.schema(before, properties[name], f"{where}.{name}", is_input)
            else:
                yield f"{where}.{name} is gone"
        was_required, is_required = set(old.get("required", [])), set(new.get("required", []))
        if is_input:
            yield from (f"{where}.{name} is now required" for name in sorted(is_required - was_required))
        else:
            # The server always sends a key that has a default.
            optional = [name for name in properties if name in was_required - is_required]
            yield from (f"{where}.{name} may now be missing" for name in optional if "default" not in properties[name])
        for key in ("items", "additionalProperties"):
            before, after = (each.get(key) if isinstance(each.get(key), dict) else {} for each in (old, new))
            if (before or after) and old.get(key) is not False:
                yield from self.schema(before, after, f"{where}[]", is_input)
        for place, pair in enumerate(zip(old.get("prefixItems", []), new.get("prefixItems", []), strict=False)):
            yield from self.schema(*pair, f"{where}[{place}]", is_input)


def _variants(schema, document):
    if "$ref" in schema:
        return _variants(reduce(dict.__getitem__, schema["$ref"].split("/")[1:], document), document)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        beside = {key: value for key, value in schema.items() if key in (*_FLOORS, *_CEILINGS, *_EXACT)}
        return [beside | variant for choice in choices for variant in _variants(choice, document)]
    return [schema]


def _takes_type(receiver, sent):
    wanted, given = receiver.get("type"), sent.get("type")
    return wanted in (None, given) or (wanted, given) == ("number", "integer")


def _narrowed(old, new):
    yield from (key for key in _FLOORS if new.get(key, -math.inf) > old.get(key, -math.inf))
    yield from (key for key in _CEILINGS if new.get(key, math.inf) < old.get(key, math.inf))
    yield from (key for key in _EXACT if key in new and new[key] != old.get(key))
    before, after = ([each["const"]] if "const" in each else each.get("enum") for each in (old, new))
    if after is not None and (before is None or any(value not in after for value in before)):
        yield "enum"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield "additionalProperties"
