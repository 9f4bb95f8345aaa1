"""Sites whose pages are in a CMS, read and changed over its API. Each CMS is a package that implements `Cms`."""
