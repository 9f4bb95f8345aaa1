"""Choosing how a workspace is searched for what its broken links were meant to be."""

from mendlink.repair.local.search import LocalTargets
from mendlink.sources.workspace import Workspace


def local_targets(workspace: Workspace, *, max_commits: int, thorough: bool) -> LocalTargets:
    if workspace.settings.built:
        from mendlink.repair.local.built_search import BuiltTargets  # Importing it would slow down every other run.
        from mendlink.sources.built_output.workspace import BuiltWorkspace

        if isinstance(workspace, BuiltWorkspace):
            return BuiltTargets(workspace, max_commits=max_commits, thorough=thorough)
    return LocalTargets(workspace, max_commits=max_commits, thorough=thorough)
