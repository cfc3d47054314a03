"""The Python API. The CLI and the HTTP API are thin callers of it.

Services and result types are imported when they are first used, so that a command starts with only
what its own question needs.
"""

from graphkb.api.client import GraphKB as GraphKB
