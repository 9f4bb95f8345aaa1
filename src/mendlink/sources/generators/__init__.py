"""The generators whose rules are known. Each is a module with `site_model`, and a row in `generator_table`."""
