"""Prints the SHA-256 of the RFC 8785 form of the JSON in its argument.

It shares no code with TEVProber, so that the vectors' hashes do not come from what they check.
"""

import hashlib
import json
import sys
from decimal import Decimal


def number(value: float) -> str:
    """ECMAScript's spelling, for the range in which it uses no exponent."""
    if value != 0 and not 1e-6 <= abs(value) < 1e21:
        raise ValueError(f"Cannot spell {value}")
    return format(Decimal(repr(value + 0.0)).normalize(), "f")


def canonical(value: object) -> str:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
        return "{" + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, float):
        return number(value)
    return json.dumps(value, ensure_ascii=False)


if __name__ == "__main__":
    print(hashlib.sha256(canonical(json.loads(sys.argv[1])).encode()).hexdigest())
