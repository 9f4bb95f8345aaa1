"""Puts the fence around every Python process that a test starts."""

import loopback_fence

loopback_fence.install()
