"""Folders, generators and exports to documents."""
