"""The ASGI and WSGI middleware, and the core that they share."""
