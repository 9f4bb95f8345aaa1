"""The pages that a site has, from which a missing one is suggested."""
