"""Replies to a verdict, and verdicts to a standing; no I/O."""
