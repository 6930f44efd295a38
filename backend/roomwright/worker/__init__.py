"""The process that does the Blender add-on's heavy work: `python -m roomwright.worker`.

It reads one request a line, `{"id", "call", "arguments"}`, and answers each in turn with `{"id", "result"}` or
`{"id", "error"}`. It keeps nothing that the add-on cannot send again, so it may be killed at any time.
"""
