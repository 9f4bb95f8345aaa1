"""Links that may change a site when they are requested, and when credentials are sent."""
