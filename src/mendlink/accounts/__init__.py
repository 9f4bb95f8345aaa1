"""Users, tokens and roles, and the changes that they may make to a site. Nothing here needs the web framework."""
