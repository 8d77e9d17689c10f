#!/usr/bin/env python3
"""Checks a running node against the JSON Schema Test Suite, through the HTTP API.

Usage: schema_suite.py TESTS [URL], where TESTS holds the suite's draft2020-12 and draft7 folders.
Use a scratch node: it makes a namespace for each of the suite's schemas.
"""
import collections
import http.client
import json
import pathlib
import sys
import urllib.parse
import uuid

DRAFTS = {"draft2020-12": {}, "draft7": {"$schema": "http://json-schema.org/draft-07/schema#"}}


class Number(str):
    """Keeps a decimal's spelling."""


def dump(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(name)}:{dump(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dump, value)) + "]"
    return value if isinstance(value, Number) else json.dumps(value)


def put(node, path, body):
    node.request("PUT", path, dump(body))
    reply = node.getresponse()
    return reply.status, json.load(reply).get("detail", "")


def verdicts(node, schema, cases):
    name = "suite-" + uuid.uuid4().hex
    created, refusal = put(node, f"/v1/namespaces/{name}", {"owner": "suite", "schema": schema})
    for case in cases:
        if created != 200:
            remote = created == 400 and "localhost:1234" in dump(schema)
            yield case, "needs a remote schema" if remote else "WRONG", refusal
            continue
        status, detail = put(node, f"/v1/customers/1/metadata/{name}", case["data"])
        if status == (200 if case["valid"] else 422):
            yield case, "as expected", detail
        elif status == 422 and "is only an annotation by default" in case["description"]:
            yield case, "needs unasserted formats", detail
        else:
            yield case, "WRONG", f"{status} {detail}"


def main(tests, url="http://127.0.0.1:8080"):
    node = http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc, timeout=30)
    counts = collections.Counter()
    for draft, declaration in DRAFTS.items():
        for file in sorted(pathlib.Path(tests, draft).glob("*.json")):
            for group in json.loads(file.read_bytes(), parse_float=Number):
                schema = group["schema"]
                schema = declaration | schema if isinstance(schema, dict) else schema
                for case, verdict, detail in verdicts(node, schema, group["tests"]):
                    counts[draft, verdict] += 1
                    if verdict == "WRONG":
                        print(f"{draft}/{file.name}: {group['description']}: {case['description']}: {detail}")
    for (draft, verdict), count in sorted(counts.items()):
        print(f"{draft}: {count} {verdict}")
    return 0 if counts and all(verdict != "WRONG" for _, verdict in counts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
