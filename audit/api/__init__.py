"""The HTTP API. Views only parse, call a service, and answer."""
